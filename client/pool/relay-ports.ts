// A browser keeps a page's token by its port. So each pool keeps to one port, and no port ever serves two pools.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { poolIdOf } from '#shared/model/ids';
import { consoleFolder } from '#shared/node/folders';
import { sha256 } from '#shared/node/hash';
import { makePrivateFolder, writePrivateFile } from '#shared/node/home';
import type { Invite } from '#shared/wire/invite';

/** Below those that systems hand out by themselves. */
const PORTS = { first: 20_000, count: 12_000 };
const TRIES = 50;

/** With the fingerprint, since any pool could claim another's id. */
const holderOf = ({ token, fingerprint }: Invite): string => `${poolIdOf(token)} ${fingerprint}\n`;

const claimFile = (port: number): string => join(consoleFolder(), `port-${port}`);

/** In order of preference. */
export const usualPorts = ({ token }: Invite): number[] =>
  Array.from(
    { length: TRIES },
    (_, index) =>
      PORTS.first + (Number.parseInt(sha256(`${poolIdOf(token)} ${index}`).slice(0, 8), 16) % PORTS.count),
  );

export const isOthersPort = (port: number, invite: Invite): boolean =>
  existsSync(claimFile(port)) && readFileSync(claimFile(port), 'utf8') !== holderOf(invite);

/** Call it while listening on the port, which keeps other processes from claiming it too. */
export function claimPort(port: number, invite: Invite): void {
  makePrivateFolder(consoleFolder());
  writePrivateFile(claimFile(port), holderOf(invite));
}
