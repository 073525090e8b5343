// Rows that describe the runs, such as a total or a mean, and so must never count as one.
import { withoutMarkup } from './printed-scores.ts';
import { seedOf } from './seeds.ts';
import { type Column, cellOf, type Row, skipRows, type Table, textOf } from './table.ts';

export const SUMMARY = 'a summary of other rows';
const LABEL =
  /^((grand |sub)?totals?|sum|means?|avg|average|median|overall|all|summary|count|min|max|minimum|maximum|sd|sem|std(ev|dev|err)?|variance|standard (deviation|error)|(25|50|75)%)([.:]|\s*[(±+/].*| dev\.?)?$/i;
/** A paper's last rows, such as `Avg. rank` or `# of wins`, have one of these words and only those around it. */
const TALLY =
  /^(wins?|losses|ties|draws|ranks?|ranking|best|avg|ave|average|mean|g(eo)?mean|iqm|median|total|overall|pvalue|wtl|wdl|wlt|improvement|gain|delta|δ)$/;
const AROUND_TALLY =
  /^(of|no|num|number|count|times|rate|tie|loss|draw|score|acc|accuracy|error|all|over|tasks|datasets|macro|micro|weighted|arithmetic|geometric|harmonic|rel|relative|normali[sz]ed)$/;

export function isSummaryLabel(cell: string): boolean {
  if (/^[\d.]*$/.test(cell)) return false;
  const text = withoutMarkup(cell.replaceAll('_', ' '));
  const words = text
    .toLowerCase()
    .replace(/\(.*\)|\b([pwtdl])[/ -](?=[tdl]\b|value)/g, '$1')
    .match(/[\p{L}\d]+/gu);
  const isTally =
    words?.some((word) => TALLY.test(word)) &&
    words.every((word) => TALLY.test(word) || AROUND_TALLY.test(word));
  return LABEL.test(text) || isTally === true;
}

/**
 * Leaves out rows with a label such as "Mean" or with no usable seed. Outside the seed column a label counts
 * only if it appears once, since `mean` and `max` may well be the systems. A mean of repeats is labelled in the
 * columns that tell those apart, which are `averaged`.
 */
export function withoutLabelledRows(
  table: Table,
  seed: Column | undefined,
  labels: readonly Column[],
  averaged: readonly Column[],
): Table {
  const labelled = new Set(
    table.rows.filter((row) => averaged.some((column) => isSummaryLabel(textOf(row, column)))),
  );
  for (const column of labels) {
    const rowsByLabel = new Map<string, Row | undefined>();
    for (const row of table.rows) {
      const text = textOf(row, column);
      rowsByLabel.set(text, rowsByLabel.has(text) ? undefined : row);
    }
    for (const [text, row] of rowsByLabel)
      if (row && isSummaryLabel(text) && !text.endsWith('%')) labelled.add(row);
  }
  if (!seed) return skipRows(table, (row) => (labelled.has(row) ? SUMMARY : undefined));

  const seeds = table.rows.map((row) => seedOf(cellOf(row, seed)));
  const areNumbers = 2 * seeds.filter((value) => typeof value === 'number').length > seeds.length;
  return skipRows(table, (row, index) => {
    const value = seeds[index];
    if (labelled.has(row) || (typeof value === 'string' && isSummaryLabel(value))) return SUMMARY;
    if (value === undefined) return 'no seed';
    // This catches "Mittelwert" and "moyenne" too.
    return areNumbers && typeof value === 'string' && /\p{L}/u.test(value)
      ? 'a word where the seeds are numbers'
      : undefined;
  });
}
