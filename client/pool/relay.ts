// A loopback port that leads to a pool whose certificate no browser would trust. It reads and adds nothing.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { dial } from '#shared/node/dial';
import { codeOf, InputError, messageOf, OperationError } from '#shared/util/errors';
import type { Invite } from '#shared/wire/invite';
import { claimPort, isOthersPort, usualPorts } from './relay-ports.ts';

export const RELAY_HOST = '127.0.0.1';

export interface Relay {
  port: number;
  close(): void;
}

export interface RelayOptions {
  port?: number;
  /** Called when connections begin to fail, or fail in a new way, and with nothing once they work again. */
  onTrouble(problem: string | undefined): void;
}

/** The error, if it cannot. */
async function tryPort(server: Server, port: number): Promise<unknown> {
  return once(server.listen(port, RELAY_HOST), 'listening').then(
    () => undefined,
    (error) => error,
  );
}

async function listen(server: Server, invite: Invite, chosen: number | undefined): Promise<void> {
  if (chosen !== undefined && isOthersPort(chosen, invite))
    throw new InputError(
      `Port ${chosen} has served another pool, whose page may have left its token in your browser. Choose another --port, or leave it out.`,
    );
  let error: unknown = 'other pools have them all';
  for (const port of chosen === undefined ? usualPorts(invite) : [chosen]) {
    if (isOthersPort(port, invite)) continue;
    error = await tryPort(server, port);
    if (error === undefined) return claimPort(port, invite);
  }
  const where = chosen === undefined ? 'any of the usual ports' : `${RELAY_HOST}:${chosen}`;
  throw new OperationError(
    `The relay cannot listen on ${where} (${codeOf(error) ?? messageOf(error)}). Choose another with --port.`,
  );
}

export async function startRelay(invite: Invite, { port, onTrouble }: RelayOptions): Promise<Relay> {
  const browsers = new Set<Socket>();
  let trouble: string | undefined;
  const report = (problem: string | undefined): void => {
    if (problem !== trouble) onTrouble(problem);
    trouble = problem;
  };

  async function carry(browser: Socket): Promise<void> {
    const gone = new AbortController();
    browsers.add(browser);
    browser
      .on('error', () => {})
      .on('close', () => {
        browsers.delete(browser);
        gone.abort();
      });
    try {
      const pool = await dial(invite, gone.signal);
      report(undefined);
      pool.on('error', () => browser.destroy());
      if (gone.signal.aborted) pool.destroy();
      gone.signal.addEventListener('abort', () => pool.destroy());
      browser.pipe(pool).pipe(browser);
    } catch (error) {
      if (!gone.signal.aborted) report(messageOf(error));
      browser.destroy();
    }
  }

  const server = createServer({ noDelay: true }, carry);
  await listen(server, invite, port).catch((error) => {
    server.close();
    throw error;
  });
  server.on('error', (error) => report(messageOf(error)));
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const browser of browsers) browser.destroy();
    },
  };
}
