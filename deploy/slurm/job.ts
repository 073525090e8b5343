// An agent's job: sbatch's options, and the script.
import { join } from 'node:path';
import { parseDurationMs } from '#shared/util/duration';
import { InputError } from '#shared/util/errors';
import { shellLine } from '#shared/util/text';

export interface Resources {
  partition?: string;
  account?: string;
  gpus?: string;
  gres?: string;
  time?: string;
  cpus?: number;
  mem?: string;
  sbatch?: string[];
}

export interface JobSetting {
  name: string;
  /** Shared with the nodes. It holds the invite and the logs. */
  folder: string;
  /** Node, and pairgrid's main file. */
  program: string[];
  backends: string;
  scratch?: string;
  agentFlags: string[];
}

export const inviteFile = ({ folder }: JobSetting): string => join(folder, 'invite');

export const logFile = ({ folder }: JobSetting, id: string): string => join(folder, `${id}.log`);

/** The job of an agent, by the name that the script gives it. */
export const jobIdOf = (agentName: string): string | undefined => /^slurm-(\d+)-/.exec(agentName)?.[1];

function gpuCount({ gpus, gres }: Resources): number {
  const asked = gpus ?? gres?.split(',').find((each) => /^(gres[:/])?gpu(:|$)/.test(each));
  return asked === undefined ? 0 : Number(/(?:^|:)(\d+)$/.exec(asked)?.[1] ?? 1);
}

const cpuCount = (resources: Resources): number => resources.cpus ?? Math.max(1, gpuCount(resources));

/** How many shards a job should run at once. */
export function shardsPerJob(resources: Resources, agent: { slots?: number; slotsPerGpu?: number }): number {
  const onGpus = gpuCount(resources) * (agent.slotsPerGpu ?? 1);
  return Math.min(agent.slots ?? cpuCount(resources), onGpus || Infinity);
}

/** Slurm's own forms pass as they are, so a bare number is minutes. */
function timeLimit(text: string): string {
  const ms = /[a-z]/i.test(text) ? parseDurationMs(text) : Number.NaN;
  return ms > 0 ? String(Math.ceil(ms / 60_000)) : text;
}

/** With any of these, a job could not be found again, its log read, or its agent run. */
const RESERVED = ['job-name', 'output', 'error', 'array', 'wrap', 'wait', 'test-only', 'clusters', 'nodes'];

/** sbatch takes any start of a long option for the whole. */
function isReserved(option: string): boolean {
  const [, long] = /^--([^=]+)/.exec(option) ?? [];
  return long ? RESERVED.some((name) => name.startsWith(long)) : /^-[JoeaWMN]/.test(option);
}

function checkExtra(option: string): string {
  if (!/^--?[a-z]/i.test(option) || /^[^=]*\s/.test(option))
    throw new InputError(
      `--sbatch takes one option with its value, as in --sbatch=--qos=low, but got "${option}".`,
    );
  if (isReserved(option))
    throw new InputError(`--sbatch ${option} would keep pairgrid from following its jobs. Leave it out.`);
  return option;
}

export function sbatchOptions(resources: Resources, setting: JobSetting): string[] {
  const { partition, account, gpus, gres, time, mem, sbatch = [] } = resources;
  const values = {
    'job-name': setting.name,
    // A percent sign in the path would start a pattern.
    output: logFile({ ...setting, folder: setting.folder.replaceAll('%', '%%') }, '%j'),
    nodes: 1,
    ntasks: 1,
    'cpus-per-task': cpuCount(resources),
    partition,
    account,
    gpus,
    gres,
    time: time && timeLimit(time),
    mem,
  };
  return [
    '--parsable',
    // A new job is submitted if there is still work for one.
    '--no-requeue',
    ...Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`)),
    ...sbatch.map(checkExtra),
  ];
}

export function jobScript(setting: JobSetting): string {
  const { program, backends, scratch, agentFlags } = setting;
  const makeHome = (parent: string): string => `mktemp -d ${parent}/pairgrid-"$SLURM_JOB_ID".XXXXXX`;
  const home =
    scratch === undefined
      ? `${makeHome(`"\${SLURM_TMPDIR:-\${TMPDIR:-/tmp}}"`)} 2>/dev/null || ${makeHome('/tmp')}`
      : makeHome(shellLine([scratch]));
  return `#!/bin/sh
# SQLite needs a local disk, so the agent's state is on the node, and goes with the job.
PAIRGRID_HOME=$(${home}) || exit 1
trap 'chmod -R u+w "$PAIRGRID_HOME"; rm -rf "$PAIRGRID_HOME"' EXIT
export PAIRGRID_HOME PAIRGRID_LOG=info PAIRGRID_BACKENDS=${shellLine([backends])}
# A job that was given no GPU must take none.
export CUDA_VISIBLE_DEVICES="\${CUDA_VISIBLE_DEVICES-}"
${shellLine([...program, 'agent', '--url-file', inviteFile(setting)])} \\
  --name "slurm-$SLURM_JOB_ID-$SLURMD_NODENAME" --slots "\${SLURM_CPUS_ON_NODE:-1}" \\
  ${shellLine(['--dedicated', '--nice', '0', ...agentFlags])} &
agent=$!
# The job ends with this script, which therefore waits for the agent to give its shards back.
trap 'kill -TERM "$agent" 2>/dev/null' TERM INT
until wait "$agent"; status=$?; ! kill -0 "$agent" 2>/dev/null; do :; done
exit "$status"
`;
}
