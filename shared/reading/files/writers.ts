// Joins the event files of one folder. Those that follow one another are one series, and those that log the same
// steps side by side, as ranks do, are a series each.
import type { NumberTable } from '../series/numbers.ts';
import type { Series } from '../series/series.ts';
import { baseNameOf, byName } from './places.ts';

/** One file's values of one name. */
export interface Piece {
  file: string;
  attempt: number;
  table: NumberTable;
  series: Series;
}

/** A file is called `events.out.tfevents.TIME.HOST.PID.COUNT`. Ranks open theirs in any order, but start in their own. */
const writerOf = ({ file }: Piece): string => baseNameOf(file).replace(/^.*?tfevents(?:\.\d+)?/, '');
const processOf = (piece: Piece): string =>
  /^.*?\.\d+(?=\.\d+(?:\D[^.]*|\.v2)?$)/.exec(writerOf(piece))?.[0] ?? '';

const stepsOf = ({ series }: Piece): [first: number, last: number] => [
  series.head[0]?.step ?? Number.NaN,
  series.reached?.step ?? Number.NaN,
];

function areSideBySide(a: Piece, b: Piece): boolean {
  const [[aFirst, aLast], [bFirst, bLast]] = [stepsOf(a), stepsOf(b)];
  if (a.attempt !== b.attempt || !(aFirst <= bLast && bFirst <= aLast)) return false;
  if (a.table.firstSeconds < b.table.lastSeconds && b.table.firstSeconds < a.table.lastSeconds) return true;
  // A resume gets further, and a writer that is opened again for a last evaluation has one step and the same process.
  return aFirst === bFirst && aLast === bLast && (aFirst < aLast || processOf(a) !== processOf(b));
}

/** Takes the pieces in the order of their files, and appends to their series. */
export function writersOf(pieces: readonly Piece[]): Series[] {
  const writers: { first: Piece; last: Piece }[] = [];
  for (const piece of pieces) {
    const free = writers.filter(({ last }) => !areSideBySide(last, piece));
    const writer = free.find(({ last }) => processOf(last) === processOf(piece)) ?? free[0];
    if (writer) {
      writer.first.series.append(piece.series);
      writer.last = piece;
    } else writers.push({ first: piece, last: piece });
  }
  return writers
    .sort((a, b) => byName(writerOf(a.first), writerOf(b.first)))
    .map(({ first }) => first.series);
}

export const nameOfWriter = (index: number, name: string): string => `writer ${index + 1} ${name}`;

/** The reverse of `nameOfWriter`. */
export function writerIn(wanted: string): { index?: number; rest: string } {
  const [, number, rest = wanted] = /^writer ([1-9]\d*) (.+)/.exec(wanted) ?? [];
  return { index: number ? Number(number) - 1 : undefined, rest };
}
