// The systems that a column lists, with the spellings of each brought together.
import { originalText } from '#shared/report/formats/csv';
import { folded } from './names.ts';
import { type Cell, type Column, cellOf, type Row, type Table } from './table.ts';

export interface ListedSystem {
  name: string;
  rows: Row[];
}

/** `Idea` and `idea` are one system, under the commoner spelling, unless both ran the same seed. */
function merged(spellings: ListedSystem[], seed: Column): ListedSystem[] {
  const [commonest, ...others] = spellings.toSorted((a, b) => b.rows.length - a.rows.length);
  if (!commonest || others.length === 0) return spellings;
  const seeds = spellings.flatMap(({ rows }) => [...new Set(rows.map((row) => cellOf(row, seed)))]);
  if (new Set(seeds).size < seeds.length) return spellings;
  return [{ name: commonest.name, rows: spellings.flatMap(({ rows }) => rows) }];
}

/** In order of appearance. `none` is a fine name for a system, so only an empty cell names none. */
export function listedSystems({ rows }: Table, system: Column, seed: Column): ListedSystem[] {
  const byCell = new Map<Cell, ListedSystem>();
  const byFoldedName = new Map<string, ListedSystem[]>();
  for (const row of rows) {
    const cell = cellOf(row, system);
    let listed = byCell.get(cell);
    if (!listed) {
      listed = { name: originalText(String(cell)).normalize('NFC'), rows: [] };
      byCell.set(cell, listed);
      byFoldedName.set(folded(listed.name), [...(byFoldedName.get(folded(listed.name)) ?? []), listed]);
    }
    listed.rows.push(row);
  }
  byFoldedName.delete('');
  return [...byFoldedName.values()].flatMap((spellings) => merged(spellings, seed));
}
