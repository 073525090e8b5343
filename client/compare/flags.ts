// What the user says about a file. Whatever is left out has to follow from the file itself.
import type { Amount } from '#shared/model/amount';
import type { Goal } from '#shared/model/study-keys';
import { InputError } from '#shared/util/errors';
import { studyFileSchema, toAmount } from '../study-file/schema.ts';
import type { DecimalMark } from './numbers.ts';

export interface Flags {
  systemColumn?: string;
  seedColumn?: string | string[];
  average?: string[];
  baseline?: string;
  idea?: string[];
  metric?: string;
  goal?: Goal;
  margin?: string;
  decimal?: DecimalMark;
  finished?: string[];
  rowsAreRuns?: boolean;
}

const SPELLINGS: [keyof Flags, string][] = [
  ['systemColumn', '--system-column'],
  ['seedColumn', '--seed-column'],
  ['average', '--average'],
  ['baseline', '--baseline'],
  ['idea', '--idea'],
  ['metric', '--metric'],
  ['goal', '--goal'],
  ['margin', '--margin'],
  ['decimal', '--decimal'],
  ['finished', '--finished'],
  ['rowsAreRuns', '--rows-are-runs'],
];

/** The flags as the words of a command line, less those that `except` has. */
export const flagWords = (flags: Flags, except: Flags = {}): string[] =>
  SPELLINGS.filter(([key]) => except[key] === undefined).flatMap(([key, spelling]) =>
    [flags[key] ?? []]
      .flat()
      .flatMap((value) => (typeof value === 'string' ? [spelling, value] : value ? [spelling] : [])),
  );

export const typedSystems = ({ baseline, idea }: Flags): string[] => [baseline ?? [], idea ?? []].flat();

export const marginOf = ({ margin }: Flags): Amount | undefined =>
  margin === undefined ? undefined : amountFlag('--margin', margin);

export function amountFlag(flag: string, written: string): Amount {
  const { data } = studyFileSchema.shape.margin.safeParse(written.includes('%') ? written : Number(written));
  if (data !== undefined) return toAmount(data);
  throw new InputError(
    `${flag} must be a positive number or a percentage, such as 0.01 or 1%, not "${written}".`,
  );
}
