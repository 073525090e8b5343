// A ticket lets its bearer fetch one blob from one holder, for a short while.
import { createHmac, timingSafeEqual } from 'node:crypto';

export interface TicketTerms {
  blob: string;
  /** Of the holder's certificate. */
  fingerprint: string;
  /** Known to the holder and the coordinator alone. */
  key: string;
}

/** `untilMs` is on the holder's clock. */
export function signTicket({ blob, fingerprint, key }: TicketTerms, untilMs: number): string {
  const claim = `${blob}.${fingerprint}.${Math.floor(untilMs)}`;
  return `${claim}.${createHmac('sha256', key).update(claim).digest('hex')}`;
}

export function isValidTicket(ticket: string, terms: TicketTerms, nowMs: number): boolean {
  const untilMs = Number(ticket.split('.')[2]);
  const [given, expected] = [Buffer.from(ticket), Buffer.from(signTicket(terms, untilMs))];
  return given.length === expected.length && timingSafeEqual(given, expected) && nowMs < untilMs;
}
