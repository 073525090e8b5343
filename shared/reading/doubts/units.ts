import { areUnitsApart, MIXED_UNITS, type Printing, UNITS_FIX } from '../../model/reading-notes.ts';
import type { Sample } from '../series/sample.ts';
import { type Finder, usesSeveral } from './finding.ts';

const amountOf = ({ value, context }: Sample<number>): Printing => ({ value, unit: context?.unit });

export const mixedUnits: Finder = (use) => {
  const { entry, reduction, wanted } = use;
  const { series } = entry;
  const read = series.lastNumber;
  if (!read || !usesSeveral(use)) return undefined;
  const since = typeof reduction === 'object' ? (series.history?.orders.at(-reduction.mean_last) ?? 0) : 0;
  const other = [...(series.rivals?.units.values() ?? [])].find(
    (each) => each.order >= since && areUnitsApart(amountOf(each), amountOf(read)),
  );
  if (!other) return undefined;
  const cause = `"${wanted}" changes its unit within a run, and its values were compared as bare numbers.`;
  return { kind: MIXED_UNITS, cause, read, other, fix: UNITS_FIX };
};
