// What a row of a long table tells of its run, besides the score.

import type { Value } from '#shared/model/study-keys';
import { originalText } from '#shared/report/formats/csv';
import { finiteOrNull } from '#shared/stats/comparison';
import { InputError } from '#shared/util/errors';
import type { Run } from '#shared/wire/report';
import { columnCalled, isConfig, isOwnRunsFile } from './columns.ts';
import { ownMetricColumns } from './metric-column.ts';
import { unprefixed } from './names.ts';
import { type DecimalMark, isMissing, numberOf, truthOf } from './numbers.ts';
import { type Cell, type Column, cellOf, quoted, type Row, type Table, textOf } from './table.ts';

/** Reads a column of true and false, which may be absent. */
export function flagReader(table: Table, name: string, otherwise: boolean): (row: Row) => boolean {
  const column = columnCalled(table, name);
  if (!column) return () => otherwise;
  return (row) => {
    const text = textOf(row, column);
    const truth = truthOf(text);
    if (truth !== undefined) return truth;
    if (isMissing(text)) return otherwise;
    throw new InputError(
      `${quoted(text)} on ${table.unit} ${row.at}, under ${column.name}, must be true or false.`,
    );
  };
}

function configValue(cell: Cell, mark: DecimalMark): Value {
  if (typeof cell === 'number') return cell;
  if (/^(true|false)$/i.test(cell)) return truthOf(cell) === true;
  try {
    if (/^([[{]|null$)/.test(cell)) return JSON.parse(cell);
  } catch {
    return cell;
  }
  // Only plain numbers: "1,000" and "50%" may mean anything to the code that took them.
  const number = Number(mark === 'comma' ? cell.replace(',', '.') : cell);
  return /^[+-]?[\d.,]+(e[+-]?\d+)?$/i.test(cell) && Number.isFinite(number) ? number : originalText(cell);
}

/** An export joins its prefix with a dot. A slash, as in `metrics/mAP50`, is part of the user's own name. */
export const keyOf = ({ name }: Column): string =>
  originalText(/^\w+\./.test(name) ? unprefixed(name) : name);

/** Adds the details to a run. `used` are the columns that gave its system, seed and score. */
export function detailReader(
  table: Table,
  used: readonly Column[],
  mark: DecimalMark,
): (row: Row, run: Run) => Run {
  const isOwn = isOwnRunsFile(table);
  const keyed = (columns: Column[]): [string, Column][] =>
    columns.filter((column) => !used.includes(column)).map((column) => [keyOf(column), column]);
  const configColumns = keyed(table.columns.filter(isConfig));
  const metricColumns = keyed(isOwn ? ownMetricColumns(table) : []);
  const [phase, agent, deviceClass, attempts, seconds] = [
    'phase',
    'agent',
    'device_class',
    'attempts',
    'seconds',
  ].map((name) => (isOwn ? columnCalled(table, name) : undefined));
  const isCached = isOwn ? flagReader(table, 'cached', false) : () => false;

  // Most rows repeat a config, which is then read once.
  const configs = new Map<string, Run['config']>();
  function configOf(row: Row): Run['config'] {
    const identity = JSON.stringify(configColumns.map(([, column]) => cellOf(row, column)));
    const config =
      configs.get(identity) ??
      Object.fromEntries(
        configColumns
          .filter(([, column]) => cellOf(row, column) !== '')
          .map(([key, column]) => [key, configValue(cellOf(row, column), mark)]),
      );
    configs.set(identity, config);
    return config;
  }

  if (!isOwn) return (row, run) => (configColumns.length > 0 ? { ...run, config: configOf(row) } : run);
  return (row, run) => {
    const numberIn = (column: Column | undefined): number | undefined => numberOf(cellOf(row, column), mark);
    const otherMetrics = metricColumns.flatMap(([key, column]) => {
      const value = numberIn(column);
      return value === undefined ? [] : [[key, finiteOrNull(value)] as const];
    });
    return {
      ...run,
      config: configOf(row),
      phase: textOf(row, phase).toLowerCase() === 'tune' ? 'tune' : 'pair',
      metrics: { ...run.metrics, ...Object.fromEntries(otherMetrics) },
      agent: originalText(textOf(row, agent)) || null,
      device_class: originalText(textOf(row, deviceClass)) || null,
      attempts: numberIn(attempts) ?? null,
      cached: isCached(row),
      seconds: numberIn(seconds) ?? null,
    };
  };
}
