// `ambiguous_metric` for a metric that two runs print in different units, and which is compared as bare numbers.
import { measuredName } from '../../model/metrics.ts';
import { areUnitsApart, MIXED_UNITS, type Printing, UNITS_FIX } from '../../model/reading-notes.ts';
import type { Scoring } from '../../plan/scores.ts';
import type { Run, Warning } from '../../wire/report.ts';
import { nameOf, type Watcher } from './watcher.ts';

interface Example extends Printing {
  run: Run;
}

interface Seen {
  /** For each system and unit, the largest value. */
  examples: Map<string, Example>;
  /** The systems with a run that changed the unit as it went. */
  changing: Set<string>;
}

export type UnitCheck = (metric: string, systems: readonly string[]) => boolean;

function twoApart(seen: Seen | undefined, systems: readonly string[]): [Example, Example] | undefined {
  const examples = [...(seen?.examples.values() ?? [])].filter(({ run }) => systems.includes(run.system));
  for (const one of examples) {
    const other = examples.find((each) => areUnitsApart(one, each));
    if (other) return [one, other];
  }
  return undefined;
}

const described = ({ unit, run }: Example): string =>
  `${unit ? `in ${unit}` : 'with no unit'} by ${nameOf(run)}`;

export function unitWatcher(
  question: Scoring,
  systems: readonly { name: string; task?: string }[],
): Watcher & { areMixed: UnitCheck } {
  const paired = [question, ...(question.guards ?? [])].map(({ metric }) => metric);
  const byMetric = new Map<string, Seen>();
  return {
    see({ run, notes }) {
      if (run.diverged) return;
      const tuned = run.phase === 'tune' ? [question.selectOn] : [];
      for (const metric of run.paired ? [...paired, ...tuned] : tuned) {
        const seen = byMetric.get(metric) ?? { examples: new Map(), changing: new Set() };
        byMetric.set(metric, seen);
        if (notes?.doubts?.some((doubt) => doubt.metric === metric && doubt.kind === MIXED_UNITS))
          seen.changing.add(run.system);
        const unit = notes?.units?.[metric];
        const value = Math.abs(run.metrics[measuredName(run.metrics, metric) ?? metric] ?? Number.NaN);
        const key = `${unit} ${run.system}`;
        if (value > (seen.examples.get(key)?.value ?? -1)) seen.examples.set(key, { unit, value, run });
      }
    },
    areMixed(metric, names) {
      const seen = byMetric.get(metric);
      return names.some((name) => seen?.changing.has(name)) || twoApart(seen, names) !== undefined;
    },
    warnings() {
      // Tasks are never compared with each other.
      const groups = [...new Set(systems.map(({ task }) => task))].map((task) =>
        systems.filter((arm) => arm.task === task).map(({ name }) => name),
      );
      return [...byMetric].flatMap(([metric, seen]): Warning[] => {
        const found = groups.map((names) => twoApart(seen, names)).find(Boolean);
        if (!found) return [];
        const message = `"${metric}" was printed ${found.map(described).join(' and ')}, and the bare numbers were compared. ${UNITS_FIX}`;
        return [{ code: 'ambiguous_metric', message }];
      });
    },
  };
}
