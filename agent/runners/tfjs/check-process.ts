// The frame of a process that checks a backend for the agent.
import { writeSync } from 'node:fs';
import { messageOf } from '#shared/util/errors';
import { BackendError, CHECK_FD } from '../../core/backend-protocol.ts';

export async function runCheck<Reply>(
  check: (reply: (message: Reply) => void) => Promise<void>,
): Promise<void> {
  // Synchronous, so that what was said survives a native crash.
  const reply = (message: unknown): void => void writeSync(CHECK_FD, `${JSON.stringify(message)}\n`);
  await check(reply).catch((error) =>
    reply({ error: messageOf(error), code: error instanceof BackendError ? error.code : undefined }),
  );
  // Dawn would keep the process alive.
  process.exit();
}
