import { hostname } from 'node:os';
import { join } from 'node:path';
import { backendsFolder } from '#agent/backends';
import { loopbackAdvice } from '#deploy/agents/loopback-advice';
import {
  inviteFile,
  type JobSetting,
  jobScript,
  type Resources,
  sbatchOptions,
  shardsPerJob,
} from '#deploy/slurm/job';
import { SlurmLoop } from '#deploy/slurm/loop';
import { poolIdOf } from '#shared/model/ids';
import { timing } from '#shared/model/limits';
import { sha256 } from '#shared/node/hash';
import { makePrivateFolder, writePrivateFile } from '#shared/node/home';
import { builtFile, PROGRAM } from '#shared/node/installation';
import { throughOutages } from '#shared/node/outages';
import { PoolClient } from '#shared/node/pool-client';
import { InputError } from '#shared/util/errors';
import { count, shellLine } from '#shared/util/text';
import { formatInvite, type Invite, parseInvite } from '#shared/wire/invite';
import { deployFolder, inviteSource } from '../pool/agent-invites.ts';
import { findPool } from '../pool/find-pool.ts';
import type { Passed } from './agent-flags.ts';
import { note, noteOutage } from './output.ts';
import { onEndSignal } from './signals.ts';
import { durationFlagMs } from './usage.ts';

interface SlurmFlags extends Resources {
  url?: string;
  invite?: string;
  maxJobs: number;
  idleExit: string;
  scratch?: string;
  jobName?: string;
  dryRun?: boolean;
}

function checkFlags(operands: string[], passed: Passed, { jobName }: SlurmFlags): void {
  if (operands.length > 0)
    throw new InputError(
      '"deploy slurm" takes only flags. Give a pool in PAIRGRID_URL, and an option of sbatch as in --sbatch=--qos=low.',
    );
  if (passed.flags.name !== undefined)
    throw new InputError(
      'Each agent is named after its job, which is how it is found. Use --label in place of --name.',
    );
  if (passed.flags.hours !== undefined)
    throw new InputError(
      'With --hours, a job would hold its node and do nothing. Use --sbatch=--begin=19:00 and --time.',
    );
  if (jobName !== undefined && !/^\w[\w.-]{0,59}$/.test(jobName))
    throw new InputError(`--job-name takes up to 60 letters, digits, dots and dashes, but got "${jobName}".`);
}

function settingOf(pool: Invite, passed: Passed, { jobName, scratch, idleExit }: SlurmFlags): JobSetting {
  const name = jobName ?? `pairgrid-${sha256(poolIdOf(pool.token)).slice(0, 8)}`;
  return {
    name,
    folder: join(deployFolder(pool), 'slurm', name),
    program: [process.execPath, builtFile(PROGRAM)],
    backends: backendsFolder(),
    scratch,
    agentFlags: ['--idle-exit', idleExit, ...passed.words],
  };
}

export async function deploySlurm(operands: string[], passed: Passed, flags: SlurmFlags): Promise<void> {
  checkFlags(operands, passed, flags);
  const idleMs = durationFlagMs('--idle-exit', passed.flags.idleExit ?? flags.idleExit);
  // An agent has to be seen idle twice before it leaves, to learn that a study is not for it.
  const pollMs = Math.min(timing.slurmMs.poll, idleMs / 4);
  const pool = findPool(flags.url);
  const chosen = flags.invite === undefined ? undefined : parseInvite(flags.invite);
  if (chosen && poolIdOf(chosen.token) !== poolIdOf(pool.token))
    throw new InputError(
      '--invite is of another pool than the one whose shards are counted. Give that pool in PAIRGRID_URL too.',
    );
  const setting = settingOf(pool, passed, flags);
  const options = sbatchOptions(flags, setting);
  if (flags.dryRun) {
    process.stdout.write(`${shellLine(['sbatch', ...options])} <<'END'\n${jobScript(setting)}END\n`);
    return;
  }

  // Takes an invite given as an argument out of `ps`.
  process.title = 'pairgrid deploy slurm';
  const invite = await throughOutages(
    async () =>
      (await inviteSource(chosen ?? pool, chosen !== undefined))(`slurm-${flags.jobName ?? hostname()}`),
    { onOutage: noteOutage },
  );
  makePrivateFolder(setting.folder);
  writePrivateFile(inviteFile(setting), `${formatInvite(invite)}\n`);
  const loopback = loopbackAdvice(invite);
  if (loopback) note(`Jobs on other nodes will not be able to join. ${loopback}`);
  note(
    `Keeping up to ${count(flags.maxJobs, 'job')} named ${setting.name} while shards wait, until Ctrl-C. Their logs are in ${setting.folder}`,
  );

  const interrupt = new AbortController();
  const stopListening = onEndSignal(() => {
    // A second Ctrl-C then ends it at once, however slow Slurm is.
    stopListening();
    interrupt.abort();
  });
  await new SlurmLoop({
    client: new PoolClient(pool),
    setting,
    sbatchOptions: options,
    maxJobs: flags.maxJobs,
    shardsPerJob: shardsPerJob(flags, passed.flags),
    pollMs,
    joinAdvice:
      'Mend that, and run this again. A node must see this Node, this pairgrid and this home, and reach the pool.',
    tell: note,
  })
    .run(interrupt.signal)
    .finally(stopListening);
}
