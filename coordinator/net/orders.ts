// The tracker's choices, as the orders that an agent is sent.
import { timing } from '#shared/model/limits';
import { signTicket } from '#shared/node/tickets';
import type { Order } from '#shared/wire/swarm';
import type { Source } from '../core/tracker.ts';

export function orderOf(blob: string, { piece, holder }: Source, nowMs: number): Order {
  if (!holder?.stock.server) return { piece };
  const { host, port, fingerprint, key, clockMs } = holder.stock.server;
  const holdersNowMs = clockMs + nowMs - holder.stockAtMs;
  const ticket = signTicket({ blob, fingerprint, key }, holdersNowMs + timing.swarm.ticketMs);
  return { piece, peer: { id: holder.id, host, port, fingerprint, ticket } };
}
