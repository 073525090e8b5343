// The verdict of a report, on numbers that another program has.
import { inspect } from 'node:util';
import type { Amount, Goal } from '#shared/model/study-keys';
import { tooFewPairs } from '#shared/plan/design-warnings';
import { compareIdeas } from '#shared/report/comparisons';
import type { Arm } from '#shared/report/evidence';
import type { Comparison } from '#shared/stats/comparison';
import { InputError } from '#shared/util/errors';
import type { Warning } from '#shared/wire/report';
import { studyFileSchema, toAmount } from '../study-file/schema.ts';

/** A score for each seed. NaN, an infinity or null is a diverged run. */
export type Scores = ArrayLike<number | null>;

export interface PairedScores {
  /** In the same order of seeds on both sides. */
  baseline: Scores;
  idea: Scores;
  goal: Goal;
  /** A smaller difference is equivalence: absolute, or a share of the baseline's mean such as `'1%'`. */
  margin?: Amount;
}

export interface PairedComparison extends Comparison {
  warnings: Warning[];
}

function armOf(name: string, scores: Scores): Arm {
  const values = typeof scores === 'object' && scores !== null ? Array.from(scores) : [];
  if (values.length === 0) throw new InputError(`"${name}" must be a list with a score for each seed.`);
  const wrong = values.findIndex((value) => typeof value !== 'number' && value !== null);
  if (wrong >= 0)
    throw new InputError(
      `${name}[${wrong}] is ${inspect(values[wrong])}. Give a number, or NaN for a diverged run.`,
    );
  return {
    name,
    tuning: { best_cfg: {}, sweep: [] },
    paired: values.map((value) => ({ score: value ?? Number.NaN })),
  };
}

/** The paired sign-flip test, its interval and its verdict. The number of seeds must not have depended on the scores. */
export function comparePaired({ baseline, idea, goal, margin }: PairedScores): PairedComparison {
  const systems: [Arm, Arm] = [armOf('baseline', baseline), armOf('idea', idea)];
  if (baseline.length !== idea.length)
    throw new InputError(
      `"baseline" has ${baseline.length} scores and "idea" has ${idea.length}. Give both a score for every seed.`,
    );
  if (goal !== 'minimize' && goal !== 'maximize')
    throw new InputError(`"goal" must be minimize or maximize, and not ${inspect(goal)}.`);
  const { data: amount, error } = studyFileSchema.shape.margin.safeParse(margin);
  if (error) throw new InputError(`"margin" ${error.issues[0]?.message}`);

  const question = {
    metric: 'score',
    selectOn: 'score',
    goal,
    margin: amount === undefined ? undefined : toAmount(amount),
  };
  const [{ comparison, warnings }] = compareIdeas({ question, systems }) as [
    ReturnType<typeof compareIdeas>[number],
  ];
  return { ...comparison, warnings: [...warnings, ...tooFewPairs(idea.length, 1)] };
}
