// Programs other than the built command, and a network of a test's own to run them in.
import { spawn } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { builtFile, PROGRAM } from '#shared/node/installation';
import { BASE_ENV } from './workspace.ts';

/** Its `stdout` and `stderr` grow as it prints, and it ends with the test. */
export function startProgram([program, ...args], { input, env = BASE_ENV, cwd } = {}) {
  const child = spawn(program, args, { env, cwd });
  const started = { pid: child.pid, stdout: '', stderr: '', kill: (signal) => child.kill(signal) };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      started[stream] += text;
    });
  }
  if (input !== undefined) child.stdin.on('error', () => {}).end(input);
  started.ended = new Promise((resolve) => child.on('close', (status) => resolve({ ...started, status })));
  started.says = (pattern) => expect.poll(() => started.stderr).toMatch(pattern);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await started.ended;
  });
  return started;
}

/** What a program that must succeed prints. */
export async function outputOf(words, options) {
  const { status, stdout, stderr } = await startProgram(words, options).ended;
  if (status !== 0) throw new Error(`${words.join(' ')} exited with ${status}:\n${stderr}${stdout}`);
  return stdout;
}

const SET_UP = `ip link set lo up
mount --bind "$1" /etc/hosts
mount -t tmpfs none /var/lib
mkdir /var/lib/pairgrid /var/lib/pairgrid-invite
mount -t tmpfs -o size=8m none /var/lib/pairgrid
echo ready >&2
exec cat`;

/**
 * Stands in for the image: a network of only loopback, on which `names` resolve, `pairgrid` on the PATH, and the
 * image's folders, with a small disk for its home. The workspace's commands run there from now on.
 */
export async function enterContainer(workspace, names = []) {
  const [hosts, bin] = ['hosts', 'bin'].map((name) => join(workspace.root, name));
  writeFileSync(hosts, `127.0.0.1 localhost ${names.join(' ')}\n`);
  mkdirSync(bin);
  symlinkSync(builtFile(PROGRAM), join(bin, 'pairgrid'));
  const holder = startProgram(['unshare', '--net', '--mount', 'sh', '-ec', SET_UP, 'sh', hosts]);
  await holder.says('ready');
  const inside = ['nsenter', `--target=${holder.pid}`, '--net', '--mount', 'env', '-C', workspace.folder];
  workspace.wrapper = inside;
  workspace.home = '/var/lib/pairgrid';
  const base = {
    ...BASE_ENV,
    PATH: bin + delimiter + BASE_ENV.PATH,
    PAIRGRID_HOME: workspace.home,
    PAIRGRID_DISCOVERY: 'off',
  };
  const start = (words, { env, input } = {}) =>
    startProgram([...inside, ...words], { env: { ...base, ...env }, input });
  return {
    start,
    run: (words, options) => start(words, options).ended,
    /** How the test itself reaches a file there. */
    path: (file) => `/proc/${holder.pid}/root${file}`,
  };
}
