// Who fetches which piece of a blob from whom. The coordinator sends a piece only if no peer has it or is getting it.

import { limits, timing } from '#shared/model/limits';
import { isLoopback } from '#shared/wire/invite';
import { addPiece, hasPiece, noPieces, type Stock, type Want } from '#shared/wire/swarm';

interface Fetcher extends Pick<Want, 'have' | 'fetching'> {
  askedAtMs: number;
  /** By piece, when it was told to get that from the coordinator. */
  grantedAtMs: Map<number, number>;
}

export interface Member {
  id: string;
  stock: Stock;
  stockAtMs: number;
  /** It reaches the coordinator over loopback, so it can reach another that does. */
  isLocal: boolean;
  /** By blob. */
  fetches: Map<string, Fetcher>;
}

export interface Source {
  piece: number;
  /** Absent for the coordinator. */
  holder?: Member;
}

const FROM_COORDINATOR_AT_ONCE = 2;

/** What the asker's usable peers have of a blob, or soon will. */
interface Supply {
  holders: { member: Member; have: Uint8Array | 'all'; load: number }[];
  held: Uint8Array;
  coming: Set<number>;
  /** Some peer that serves is still fetching. */
  isGrowing: boolean;
}

export class Tracker {
  readonly #members = new Map<string, Member>();

  onStock(id: string, stock: Stock, isLocal: boolean, nowMs: number): void {
    this.#members.set(id, {
      id,
      stock,
      stockAtMs: nowMs,
      isLocal,
      fetches: this.#members.get(id)?.fetches ?? new Map(),
    });
  }

  onGone(id: string): void {
    this.#members.delete(id);
  }

  onWant(id: string, want: Want, nowMs: number): Source[] {
    const asker = this.#members.get(id);
    if (!asker) return [];
    const supply = this.#supplyFor(asker, want, nowMs);
    const sources = chooseSources(want, supply, asker.stock.server !== undefined);
    const fetching = [...want.fetching, ...sources.map(({ piece, holder }) => ({ piece, from: holder?.id }))];
    const earlier = asker.fetches.get(want.blob)?.grantedAtMs;
    const granted = fetching.filter(({ from }) => from === undefined);
    const grantedAtMs = new Map(granted.map(({ piece }) => [piece, earlier?.get(piece) ?? nowMs]));
    asker.fetches.set(want.blob, { have: want.have, fetching, askedAtMs: nowMs, grantedAtMs });
    return sources;
  }

  /** By holder, the pieces that are being fetched from it. Forgets the fetches that have gone quiet. */
  #loads(nowMs: number): Map<string | undefined, number> {
    const loads = new Map<string | undefined, number>();
    for (const { fetches } of this.#members.values()) {
      for (const [blob, { fetching, askedAtMs }] of fetches) {
        if (nowMs - askedAtMs > timing.swarm.quietMs) fetches.delete(blob);
        else for (const { from } of fetching) loads.set(from, (loads.get(from) ?? 0) + 1);
      }
    }
    return loads;
  }

  #supplyFor(asker: Member, { blob, pieces, shuns }: Want, nowMs: number): Supply {
    const loads = this.#loads(nowMs);
    const fetchers = [...this.#members.values()].filter(({ fetches }) => fetches.size > 0).length;
    const supply: Supply = { holders: [], held: noPieces(pieces), coming: new Set(), isGrowing: false };
    for (const member of shuns === 'all' ? [] : this.#members.values()) {
      const { server, served } = member.stock;
      if (
        member === asker ||
        !server ||
        shuns.includes(member.id) ||
        (isLoopback(server.host) && !asker.isLocal)
      )
        continue;
      const fetch = member.fetches.get(blob);
      const have = served.includes(blob) ? 'all' : fetch?.have;
      if (!have) continue;
      supply.holders.push({ member, have, load: loads.get(member.id) ?? 0 });
      if (have === 'all') supply.held.fill(0xff);
      else
        for (let index = 0; index < supply.held.length; index++)
          supply.held[index] = (supply.held[index] ?? 0) | (have[index] ?? 0);
      // One slow link must not hold everybody up.
      for (const [piece, atMs] of fetch?.grantedAtMs ?? []) {
        if (nowMs - atMs >= fetchers * timing.swarm.grantMs) continue;
        supply.coming.add(piece);
        supply.isGrowing = true;
      }
    }
    return supply;
  }
}

function chooseSources({ pieces, have, fetching }: Want, supply: Supply, serves: boolean): Source[] {
  const taken = noPieces(pieces);
  for (const { piece } of fetching) addPiece(taken, piece);
  const isMissing = (piece: number): boolean => !hasPiece(have, piece) && !hasPiece(taken, piece);
  const room = limits.piecesAtOnce - fetching.length;
  const sources: Source[] = [];

  // New pieces come first, since others may be waiting for them. One that cannot pass them on lets those that can go ahead.
  const direct = fetching.filter(({ from }) => from === undefined).length;
  const mostDirect = supply.holders.length === 0 ? room : Math.min(room, FROM_COORDINATOR_AT_ONCE - direct);
  for (let piece = 0; piece < pieces && sources.length < mostDirect && (serves || !supply.isGrowing); piece++)
    if (isMissing(piece) && !hasPiece(supply.held, piece) && !supply.coming.has(piece))
      sources.push({ piece });

  const hasRoom = (): boolean =>
    sources.length < room && supply.holders.some(({ load }) => load < limits.piecesServedAtOnce);
  for (let piece = 0, goesOn = hasRoom(); piece < pieces && goesOn; piece++) {
    if (!isMissing(piece) || !hasPiece(supply.held, piece)) continue;
    const [holder] = supply.holders
      .filter(
        ({ have: theirs, load }) =>
          load < limits.piecesServedAtOnce && (theirs === 'all' || hasPiece(theirs, piece)),
      )
      .sort((a, b) => a.load - b.load);
    if (!holder) continue;
    holder.load++;
    sources.push({ piece, holder: holder.member });
    goesOn = hasRoom();
  }
  return sources;
}
