// What a study claims: its metric, what tuning looks at, its guards, and the goal of each.

import { goalOfMetric } from '#shared/model/goal';
import type { Reading } from '#shared/model/reading';
import type { Guard, Study } from '#shared/model/study';
import type { Goal } from '#shared/model/study-keys';
import { derivationsOf } from './derive.ts';
import type { Path } from './layer.ts';
import { toAmount } from './schema.ts';
import { type StudySource, valueAt } from './source.ts';

type Derive = Reading['derive'];

/** `path` is where the study may give it. */
function goalOf(source: StudySource, path: Path, metric: string, derive: Derive, fallback?: Goal): Goal {
  const key = String(path.at(-1));
  const written = valueAt(source.file, path) as Goal | undefined;
  if (written === 'maximize' && derive?.[metric]?.kind === 'first')
    source.fail(
      path,
      `is maximize, but "${metric}" is how long a target takes, where less is better. Remove it.`,
    );
  return (
    written ??
    fallback ??
    goalOfMetric(metric, derive) ??
    source.fail(
      path,
      `is needed, because the name "${metric}" does not settle it. Add "${key}: minimize" or "${key}: maximize".`,
    )
  );
}

function guardsOf(source: StudySource, judged: string, derive: Derive): Guard[] | undefined {
  const { guards = [] } = source.file;
  if (guards.length === 0) return undefined;
  return guards.map(({ metric, within }, index) => {
    const path = ['guards', index, 'metric'];
    if (metric === judged)
      source.fail(
        path,
        `is "${metric}", the study's own metric. Guard another, or allow this one a loss with "margin" and --require not-worse.`,
      );
    if (guards.findIndex((guard) => guard.metric === metric) < index)
      source.fail(path, `is "${metric}", which has a guard already. Keep one of the two.`);
    return {
      metric,
      goal: goalOf(source, ['guards', index, 'goal'], metric, derive),
      within: toAmount(within),
    };
  });
}

export function claimOf(
  source: StudySource,
): Pick<Study, 'metric' | 'goal' | 'selectOn' | 'selectGoal' | 'guards' | 'timed'> {
  const { file } = source;
  const metric =
    file.metric ?? source.fail(['metric'], 'is missing. Name what to compare, such as "metric: val_loss".');
  const { derive, selectOn = metric } = derivationsOf(source);
  const goal = goalOf(source, ['goal'], metric, derive);
  return {
    metric,
    goal,
    selectOn,
    selectGoal: goalOf(source, ['select_goal'], selectOn, derive, selectOn === metric ? goal : undefined),
    guards: guardsOf(source, metric, derive),
    timed: file.timed || undefined,
  };
}
