// The report's tables as plain cells, which each format lays out.
import { labelOf, sweptKeys } from '../model/config.ts';
import { bareName, byTask, comparisonsOf } from '../model/tasks.ts';
import { guardedConclusion, winnerOf } from '../stats/comparison.ts';
import { formatNumber, formatP, formatSigned } from '../util/text.ts';
import type { Table } from '../wire/figures.ts';
import type { AnyReport, SystemSummary } from '../wire/report.ts';
import { formatInterval, formatSeconds } from './sentences.ts';
import { scoreText, unscoredOf, unscoredPhrase, unscoredWord } from './unscored.ts';

const MOST_ROWS = 32;
export const CHOSEN = '*';

export const onTask = ([first]: SystemSummary[]): string => (first?.task ? ` on ${first.task}` : '');

function sweepCells({ sweep, best_cfg }: SystemSummary): { label: string; cell: string; chosen: boolean }[] {
  const keys = sweptKeys(sweep.map(({ cfg }) => cfg));
  return sweep.map((point) => {
    const { cfg, mean } = point;
    const chosen = JSON.stringify(cfg) === JSON.stringify(best_cfg);
    const score = unscoredPhrase(point) || formatNumber(mean);
    const label = labelOf(cfg, keys);
    return { label, cell: chosen ? `${score} ${CHOSEN}` : score, chosen };
  });
}

/** A row per config and a column per tuned system; undefined where none was tuned. */
function sweepTable({ bench_report: { protocol } }: AnyReport, systems: SystemSummary[]): Table | undefined {
  const tuned = systems.filter((system) => system.sweep.length > 0);
  if (tuned.length === 0) return undefined;
  const byLabel = new Map<string, { cells: string[]; chosen: boolean }>();
  for (const [column, system] of tuned.entries()) {
    for (const { label, cell, chosen } of sweepCells(system)) {
      const row = byLabel.get(label) ?? { cells: tuned.map(() => ''), chosen };
      row.cells[column] = cell;
      row.chosen ||= chosen;
      byLabel.set(label, row);
    }
  }
  const shown = [...byLabel].filter(([, row], index) => row.chosen || index < MOST_ROWS);
  return {
    title: `Sweep${onTask(systems)}: mean ${protocol.select_on} over the tuning seeds (${CHOSEN} chosen)`,
    header: ['config', ...tuned.map(bareName)],
    rows: shown.map(([label, row]) => [label, ...row.cells]),
    omitted: byLabel.size - shown.length,
  };
}

function pairTable({ metric, goal, bench_report }: AnyReport, systems: SystemSummary[]): Table {
  const seeds = bench_report.protocol.paired_seeds;
  const [baseline, idea] = systems;
  const single = systems.length === 2 && baseline && idea;
  const rows = seeds.slice(0, MOST_ROWS).map((seed, index) => {
    const score = (system: SystemSummary): number => system.per_seed[index] ?? Number.NaN;
    const cells = systems.map(({ per_seed, not_reached }) =>
      scoreText(per_seed[index] ?? null, not_reached?.includes(seed)),
    );
    if (!single) return [String(seed), ...cells];
    const winner = winnerOf({ baseline: score(baseline), idea: score(idea) }, goal);
    const names = { baseline: bareName(baseline), idea: bareName(idea), tie: 'tie' };
    return [String(seed), ...cells, formatSigned(score(idea) - score(baseline)), names[winner]];
  });
  const meanDifference = single
    ? [formatSigned((idea.mean ?? Number.NaN) - (baseline.mean ?? Number.NaN)), '']
    : [];
  return {
    title: `Pairs${onTask(systems)}: ${metric} by seed (${bench_report.metric_direction})`,
    header: ['seed', ...systems.map(bareName), ...(single ? ['difference', 'better'] : [])],
    rows: [...rows, ['mean', ...systems.map((system) => formatNumber(system.mean)), ...meanDifference]],
    omitted: seeds.length - rows.length,
  };
}

/** A row per shared learning rate and a column per idea. A report from an earlier coordinator has none. */
function rateTable({ by_learning_rate = [], bench_report }: AnyReport, systems: SystemSummary[]): Table[] {
  const columns = systems
    .slice(1)
    .map(
      ({ name }) =>
        new Map(
          by_learning_rate
            .filter(({ system }) => system === name)
            .map(({ lr, difference }) => [lr, difference]),
        ),
    );
  const rates = [...new Set(columns.flatMap((column) => [...column.keys()]))].sort((a, b) => a - b);
  const unscored = unscoredWord(
    systems.flatMap(({ sweep }) =>
      sweep.filter(({ mean }) => mean === null).map(({ diverged }) => diverged === 0),
    ),
  );
  const cell = (difference: number | null | undefined): string =>
    difference === undefined ? '' : difference === null ? unscored : formatSigned(difference);
  const rows = rates
    .slice(0, MOST_ROWS)
    .map((lr) => [String(lr), ...columns.map((column) => cell(column.get(lr)))]);
  const title = `Difference${onTask(systems)} at each shared learning rate: ${bench_report.protocol.select_on} over the tuning seeds`;
  return rows.length > 0
    ? [
        {
          title,
          header: ['lr', ...systems.slice(1).map(bareName)],
          rows,
          omitted: rates.length - rows.length,
        },
      ]
    : [];
}

export const tuningTables = (report: AnyReport): Table[] =>
  byTask(report).flatMap((systems) => [sweepTable(report, systems) ?? [], rateTable(report, systems)].flat());

export const pairTables = (report: AnyReport): Table[] =>
  byTask(report).map((systems) => pairTable(report, systems));

export function computeTables({ compute = [] }: AnyReport): Table[] {
  const rows = compute.map(({ system, seconds, seconds_per_paired_run }) => [
    system,
    formatSeconds(seconds),
    formatSeconds(seconds_per_paired_run),
  ]);
  return rows.length > 0
    ? [{ title: 'Compute time', header: ['system', 'in all, with tuning', 'a paired run'], rows, omitted: 0 }]
    : [];
}

/** Each task's ideas, the best first. Empty where there is only one comparison. */
export function rankingTables(report: AnyReport): Table[] {
  const { comparisons, metric, bench_report } = report;
  if (!comparisons) return [];
  const tasks = [...new Set(report.systems.flatMap(({ task }) => task ?? []))];
  const rows = comparisonsOf(report)
    .flatMap(({ idea }, index) => (comparisons[index] ? [{ ...comparisons[index], idea }] : []))
    .sort((a, b) => tasks.indexOf(a.task) - tasks.indexOf(b.task) || a.rank - b.rank)
    .map(({ task, rank, system, idea, delta_mean, ci95, p_adjusted, withheld, ...verdict }) => [
      ...(tasks.length > 0 ? [task] : []),
      rank && comparisons.length > tasks.length ? `${rank}. ${system}` : system,
      idea.mean === null ? unscoredPhrase(unscoredOf(idea)) : formatNumber(idea.mean),
      formatSigned(delta_mean),
      ci95 ? formatInterval(ci95) : 'n/a',
      formatP(p_adjusted),
      withheld ? 'none' : guardedConclusion(verdict).replaceAll('_', ' '),
    ]);
  const header = [
    ...(tasks.length > 0 ? ['task'] : []),
    'idea',
    'mean',
    'difference',
    '95% interval',
    'Holm p',
    'verdict',
  ];
  return [
    {
      title: `Ranking: ${metric} against the baseline (${bench_report.metric_direction})`,
      header,
      rows,
      omitted: 0,
    },
  ];
}
