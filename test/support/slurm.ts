// A real one-node Slurm, in a network namespace that has only loopback. The workspace's commands run in it too.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { canServe, contained, startDaemon } from './daemons.ts';

export const hasSlurm = canServe(
  '/usr/sbin/slurmctld',
  '/usr/sbin/slurmd',
  '/usr/sbin/munged',
  '/usr/bin/sbatch',
);

const settings = (folder) => `ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=${folder}/munge.sock
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool
SlurmctldPidFile=${folder}/ctld.pid
SlurmdPidFile=${folder}/d.pid
ProctrackType=proctrack/linuxproc
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=n1 NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=n1 Default=YES
`;

const script = (folder) => `hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo
cd ${folder}
mungekey -c -k key
munged -f -S ${folder}/munge.sock --key-file ${folder}/key --pid-file ${folder}/munge.pid --seed-file ${folder}/seed --log-file ${folder}/munge.log
slurmctld -D &
slurmd -D -N n1 &
echo namespace ready
wait`;

export async function startSlurm(workspace) {
  const folder = join(workspace.root, 'slurm');
  chmodSync(workspace.root, 0o755);
  for (const name of ['state', 'spool']) mkdirSync(join(folder, name), { recursive: true });
  const SLURM_CONF = join(folder, 'slurm.conf');
  writeFileSync(SLURM_CONF, settings(folder));
  const daemon = startDaemon(contained(script(folder), '--net'), { SLURM_CONF });
  await expect.poll(() => daemon.output).toContain('namespace ready');

  workspace.wrapper = ['nsenter', `--target=${daemon.pid}`, '--net', 'env', `SLURM_CONF=${SLURM_CONF}`];
  const [program, ...words] = workspace.wrapper;
  const run = (...command) =>
    execFileSync(program, [...words, ...command], { encoding: 'utf8', stdio: 'pipe' });
  await expect.poll(() => run('sinfo', '--noheader', '--format=%T'), { interval: 200 }).toBe('idle\n');
  /** Each job as "ID STATE". */
  const queue = () => run('squeue', '--noheader', '--sort=i', '--format=%i %T').split('\n').filter(Boolean);
  return { folder, run, queue };
}
