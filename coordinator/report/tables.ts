// The report's tables and figures as plain cells, which the terminal and Markdown each lay out.
import { labelOf, sweptKeys } from '#shared/config';
import type { AnyReport, SystemSummary } from '#shared/report';
import { type Comparison, winnerOf } from '#shared/stats/comparison';
import { count, formatNumber, formatSigned } from '#shared/text';
import { conclusionPhrase, formatInterval, pPhrase } from './sentences.ts';

export interface Table {
  title: string;
  header: string[];
  rows: string[][];
  /** How many rows were left out to keep it readable. */
  omitted: number;
}

export interface Finding {
  idea: string;
  comparison: Comparison;
  conclusion: string;
  figures: [label: string, value: string][];
}

const MOST_ROWS = 32;
export const CHOSEN = '*';

function sweepCells({ sweep, best_cfg }: SystemSummary): { label: string; cell: string; chosen: boolean }[] {
  const keys = sweptKeys(sweep.map(({ cfg }) => cfg));
  return sweep.map(({ cfg, mean, diverged }) => {
    const chosen = JSON.stringify(cfg) === JSON.stringify(best_cfg);
    const score = diverged > 0 ? `${diverged} diverged` : formatNumber(mean);
    const label = labelOf(cfg, keys);
    return { label, cell: chosen ? `${score} ${CHOSEN}` : score, chosen };
  });
}

/** A row per config and a column per tuned system; undefined where none was tuned. */
export function sweepTable({ systems, bench_report: { protocol } }: AnyReport): Table | undefined {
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
    title: `Sweep: mean ${protocol.select_on} over the tuning seeds (${CHOSEN} chosen)`,
    header: ['config', ...tuned.map((system) => system.name)],
    rows: shown.map(([label, row]) => [label, ...row.cells]),
    omitted: byLabel.size - shown.length,
  };
}

export function pairTable({ systems, metric, goal, bench_report }: AnyReport): Table {
  const seeds = bench_report.protocol.paired_seeds;
  const [baseline, idea] = systems;
  const single = systems.length === 2 && baseline && idea;
  const rows = seeds.slice(0, MOST_ROWS).map((seed, index) => {
    const score = (system: SystemSummary): number => system.per_seed[index] ?? Number.NaN;
    const cells = systems.map((system) =>
      Number.isNaN(score(system)) ? 'diverged' : formatNumber(score(system)),
    );
    if (!single) return [String(seed), ...cells];
    const winner = winnerOf({ baseline: score(baseline), idea: score(idea) }, goal);
    const names = { baseline: baseline.name, idea: idea.name, tie: 'tie' };
    return [String(seed), ...cells, formatSigned(score(idea) - score(baseline)), names[winner]];
  });
  const meanDifference = single ? [formatSigned(bench_report.comparison.delta_mean), ''] : [];
  return {
    title: `Pairs: ${metric} by seed (${bench_report.metric_direction})`,
    header: ['seed', ...systems.map((system) => system.name), ...(single ? ['difference', 'better'] : [])],
    rows: [...rows, ['mean', ...systems.map((system) => formatNumber(system.mean)), ...meanDifference]],
    omitted: seeds.length - rows.length,
  };
}

function figuresOf(
  comparison: Comparison,
  baselineMean: number | null,
  pAdjusted?: number,
): Finding['figures'] {
  const { delta_mean, ci95, mde80, idea_wins, n_pairs } = comparison;
  const figures: Finding['figures'] = [];
  if (delta_mean !== null) {
    const percent = baselineMean ? (100 * delta_mean) / Math.abs(baselineMean) : undefined;
    const share =
      percent === undefined ? '' : ` (${percent > 0 ? '+' : ''}${Number(percent.toPrecision(3))}%)`;
    figures.push(['Difference', formatSigned(delta_mean) + share]);
  }
  if (ci95) figures.push(['95% interval', formatInterval(ci95)]);
  figures.push(['Test', `${pPhrase(comparison, pAdjusted)}; won ${idea_wins} of ${count(n_pairs, 'pair')}`]);
  if (comparison.conclusion === 'inconclusive' && ci95 && mde80) {
    figures.push([
      'Sensitivity',
      `a t-test would find a difference of ${formatNumber(mde80)} 80% of the time`,
    ]);
  }
  return figures;
}

/** One per idea. */
export function findings({ systems, comparisons, bench_report }: AnyReport): Finding[] {
  const [baseline, ...ideas] = systems;
  return ideas.map(({ name }, index) => {
    const comparison = comparisons?.[index] ?? bench_report.comparison;
    return {
      idea: name,
      comparison,
      conclusion: conclusionPhrase(name, baseline?.name ?? '', comparison),
      figures: figuresOf(comparison, baseline?.mean ?? null, comparisons?.[index]?.p_adjusted),
    };
  });
}
