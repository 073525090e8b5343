import type { InvitedRole } from '#shared/api';
import { OperationError } from '#shared/errors';
import { pairgridHome } from '#shared/node/home';
import { jsonText } from '#shared/text';
import { ownInvite, PoolClient } from '../client/pool-client.ts';

export async function invite({ role, json }: { role: InvitedRole; json?: boolean }): Promise<void> {
  const owner = ownInvite();
  if (!owner) {
    throw new OperationError(
      `No coordinator has run in ${pairgridHome()}. Start "pairgrid coordinator" here first: only its owner can invite.`,
    );
  }
  const { url } = await new PoolClient(owner).invite(role);
  process.stdout.write(json ? jsonText({ url, role }) : `${url}\n`);
}
