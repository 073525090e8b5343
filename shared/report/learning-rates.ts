// The difference at each learning rate that both sides tried, which shows whether a gain hangs on one setting.

import { LEARNING_RATE } from '../model/settings.ts';
import type { Goal } from '../model/study-keys.ts';
import { comparisonsOf } from '../model/tasks.ts';
import type { RateDifference } from '../wire/report.ts';
import type { Arm, Evidence } from './evidence.ts';

function bestByRate({ tuning: { sweep } }: Arm, key: string, goal: Goal): Map<number, number | null> {
  const better = goal === 'minimize' ? Math.min : Math.max;
  const best = new Map<number, number | null>();
  for (const { cfg, mean } of sweep) {
    const rate = cfg[key];
    if (typeof rate !== 'number') continue;
    const earlier = best.get(rate) ?? null;
    best.set(rate, earlier === null || mean === null ? (earlier ?? mean) : better(earlier, mean));
  }
  return best;
}

export function rateDifferences(evidence: Evidence): RateDifference[] {
  return comparisonsOf(evidence).flatMap((sides) => {
    const key = Object.keys(sides.baseline.tuning.best_cfg).find((name) => LEARNING_RATE.test(name)) ?? '';
    const theirs = bestByRate(sides.idea, key, evidence.protocol.select_goal);
    return [...bestByRate(sides.baseline, key, evidence.protocol.select_goal)]
      .filter(([lr]) => theirs.has(lr))
      .sort(([a], [b]) => a - b)
      .map(([lr, baseline]) => {
        const idea = theirs.get(lr) ?? null;
        const difference = idea === null || baseline === null ? null : idea - baseline;
        return { system: sides.idea.name, lr, baseline, idea, difference };
      });
  });
}
