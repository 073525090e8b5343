// Runs a check of a backend in a child process, where a crash or a hang in native code cannot reach the agent.
import { spawn } from 'node:child_process';
import { KiB } from '#shared/model/limits';
import { builtFile } from '#shared/node/installation';
import { messageOf } from '#shared/util/errors';
import { clip } from '#shared/util/text';
import type { CheckEnding } from '../../core/backend-advice.ts';
import { CHECK_FD } from '../../core/backend-protocol.ts';

const LOG_LENGTH = 64 * KiB;

export interface Check {
  script: 'self-test-main' | 'agreement-main';
  args?: string[];
  variables: Record<string, string>;
  timeoutMs: number;
  signal?: AbortSignal;
  onStart?(pid: number): void;
}

export function runCheck<Reply>(check: Check): Promise<CheckEnding & { replies: Reply[] }> {
  const { script, args = [], variables, timeoutMs } = check;
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('PAIRGRID_'));
  const child = spawn(process.execPath, [builtFile(`agent/runners/tfjs/${script}.js`), ...args], {
    env: { ...Object.fromEntries(inherited), ...variables },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    windowsHide: true,
    signal: check.signal,
    killSignal: 'SIGKILL',
  });
  if (child.pid !== undefined) check.onStart?.(child.pid);

  let log = '';
  let said = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on('data', (chunk) => {
      log = clip(log + chunk, LOG_LENGTH);
    });
  }
  child.stdio[CHECK_FD]?.on('data', (chunk) => {
    said += chunk;
  });

  const kill = (): void => void child.kill('SIGKILL');
  process.once('exit', kill);
  return new Promise((resolve) => {
    function finish(ending: Omit<CheckEnding, 'log'>): void {
      clearTimeout(timer);
      process.off('exit', kill);
      for (const pipe of child.stdio) pipe?.destroy();
      child.unref();
      resolve({
        ...ending,
        log,
        replies: said
          .split('\n')
          .slice(0, -1)
          .flatMap(parsed<Reply>),
      });
    }
    // It does not wait for the end, because a process that is stuck in a driver survives even this signal.
    const timer = setTimeout(() => {
      kill();
      finish({ hungMs: timeoutMs });
    }, timeoutMs);
    child.on('error', (error) => finish({ error: messageOf(error) }));
    child.on('close', (_, signal) => finish({ signal }));
  });
}

function parsed<Reply>(line: string): Reply[] {
  try {
    return [JSON.parse(line)];
  } catch {
    return [];
  }
}
