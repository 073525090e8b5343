import { count } from '#shared/util/text';
import type { Warning } from '#shared/wire/report';
import { listed } from './names.ts';
import type { Table } from './table.ts';

/** One warning for all the rows that were left out, by reason. */
export function skippedRows({ skipped, unit }: Table): Warning[] {
  if (skipped.length === 0) return [];
  const ordered = skipped.toSorted((a, b) => a.at - b.at);
  const groups = [...new Set(ordered.map(({ reason }) => reason))].map((reason) => {
    const places = ordered.filter((row) => row.reason === reason).map(({ at }) => at);
    return `${unit}${places.length > 1 ? 's' : ''} ${listed(places)} (${reason})`;
  });
  return [
    { code: 'skipped_rows', message: `Left out ${count(skipped.length, 'row')}: ${groups.join('; ')}.` },
  ];
}
