import { readOwnerInvite } from '#coordinator/identity';
import { coordinatorFolder } from '#shared/node/folders';
import { pairgridHome } from '#shared/node/home';
import { OperationError } from '#shared/util/errors';
import { type Invite, parseInvite } from '#shared/wire/invite';

/** The coordinator of this home, if one has ever run. */
export const ownInvite = (): Invite | undefined => readOwnerInvite(coordinatorFolder());

/** The pool at `url` or `PAIRGRID_URL`, or else this home's own. */
export function knownPool(url: string | undefined): Invite | undefined {
  const given = url ?? (process.env.PAIRGRID_URL || undefined);
  return given === undefined ? ownInvite() : parseInvite(given);
}

export function findPool(url: string | undefined): Invite {
  const invite = knownPool(url);
  if (invite) return invite;
  throw new OperationError(
    `No coordinator has run in ${pairgridHome()}. Start one with "pairgrid coordinator", or give a pool's invite URL in PAIRGRID_URL.`,
  );
}
