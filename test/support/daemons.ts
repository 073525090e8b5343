// Servers in namespaces of their own, which take every process that they start with them when the test ends.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { onTestFinished } from 'vitest';

const OWN = ['--mount', '--uts', '--pid', '--fork', '--kill-child', '--mount-proc'];

/** By their files, since even `sbatch --version` asks the network for a cluster. */
export const canServe = (...programs) =>
  programs.every((program) => existsSync(program)) &&
  spawnSync('unshare', [...OWN, '--net', 'ip', 'link', 'set', 'lo', 'up']).status === 0;

export const contained = (script, ...more) => ['unshare', ...OWN, ...more, 'sh', '-ec', script];

/** Its `output` grows as it prints. */
export function startDaemon([program, ...words], env = {}) {
  const child = spawn(program, words, { env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin', ...env } });
  const daemon = { pid: child.pid, output: '' };
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => {
      daemon.output += text;
    });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
  });
  return daemon;
}
