import { expect, it } from 'vitest';
import { randomToken } from '#shared/model/ids';
import { slurmEnvironment } from './commands.ts';
import { sbatchOptions, shardsPerJob } from './job.ts';
import { parseTimeLeftMs } from './job-end.ts';

const optionsFor = (resources) => sbatchOptions(resources, { name: 'lab', folder: '/100%' });

it('passes each option to sbatch as one word', () => {
  const resources = {
    partition: 'a b',
    account: 'x',
    gpus: 'a100:2',
    time: '1h30m',
    mem: '8G',
    sbatch: ['--comment=a b'],
  };
  expect(optionsFor(resources).slice(2)).toEqual([
    '--job-name=lab',
    '--output=/100%%/%j.log',
    '--nodes=1',
    '--ntasks=1',
    '--cpus-per-task=2',
    '--partition=a b',
    '--account=x',
    '--gpus=a100:2',
    '--time=90',
    '--mem=8G',
    '--comment=a b',
  ]);
  for (const time of ['90', '1-00:00:00', 'UNLIMITED'])
    expect(optionsFor({ time })).toContain(`--time=${time}`);
  for (const option of ['script.sh', '--qos low', '--array=1-9', '-Jother'])
    expect(() => optionsFor({ sbatch: [option] })).toThrow('--sbatch');
});

it('expects of a job as many shards as its CPUs and GPUs both allow', () => {
  expect(shardsPerJob({ cpus: 8 }, {})).toBe(8);
  expect(shardsPerJob({ cpus: 8 }, { slots: 2 })).toBe(2);
  expect(shardsPerJob({ cpus: 8, gres: 'tmp:9,gpu:a100' }, {})).toBe(1);
  expect(shardsPerJob({ cpus: 8, gres: 'gpu:a100:2' }, { slotsPerGpu: 3 })).toBe(6);
});

it("keeps invites, and an enclosing job, out of a job's environment", () => {
  const kept = { PATH: '/bin', SLURM_CONF: '/conf', SBATCH_ACCOUNT: 'x' };
  const url = `ws://${randomToken()}@127.0.0.1:1`;
  expect(
    slurmEnvironment({ ...kept, PAIRGRID_URL: url, POOL: url, SLURM_JOB_END_TIME: '1', SQUEUE_STATES: 'R' }),
  ).toEqual(kept);
});

it("reads squeue's time left", () => {
  expect(['0:59\n', '1:00:00', '2-00:00:01', 'UNLIMITED'].map(parseTimeLeftMs)).toEqual([
    59_000,
    3_600_000,
    172_801_000,
    undefined,
  ]);
});

it.each(['--out=log', '--nodes=2', '-N2'])('refuses %s, however it is spelled', (option) => {
  expect(() => optionsFor({ sbatch: [option] })).toThrow('Leave it out');
});
