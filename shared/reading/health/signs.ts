// A run's series, as signs of whether it was still learning.
import { goalOfCost, goalOfName } from '../../model/goal.ts';
import type { Goal } from '../../model/study-keys.ts';
import type { Listed } from '../lookup/catalog.ts';
import { lineOf } from '../series/quote.ts';
import { isLater, type Sample } from '../series/sample.ts';
import { goalOfScore, isHeldOut, isWholeLoss, type Role, roleOf } from '../series/words.ts';

export interface Sign extends Listed {
  role: Role | undefined;
  isHeldOut: boolean;
  /** Whether its name is that of a whole loss, such as `loss` or `train_mse`, and not of a term. */
  isWhole: boolean;
}

/** Of its first value, by which a score must have moved before it counts as learning. */
const LEAST_GAIN = 0.01;

export const signOf = (entry: Listed): Sign => ({
  ...entry,
  role: roleOf(entry.base ?? entry.name),
  isHeldOut: isHeldOut(`${entry.series.last.context?.heading ?? ''} ${entry.name}`),
  isWhole: isWholeLoss(entry.base ?? entry.name),
});

export const isBroken = ({ series }: Sign): boolean => series.streak.kind === 'broken';
export const wasFinite = ({ series }: Sign): boolean => series.lows.best !== undefined;

/** A metric of the study's whose name says nothing is taken to have been improving until the sample. */
function goalOf({ name, role, series }: Sign, sample: Sample): Goal | undefined {
  const named = goalOfName(name) ?? goalOfScore(name);
  if (named || role === 'gradient' || !series.rivals || goalOfCost(name)) return named;
  const [first, ...later] = series.head.filter((each) => isLater(sample, each));
  const gain = (later.at(-1)?.value ?? Number.NaN) - (first?.value ?? 0);
  return gain > 0 ? 'maximize' : gain < 0 ? 'minimize' : undefined;
}

function bestOf(sign: Sign, sample: Sample): Sample<number> | undefined {
  const goal = goalOf(sign, sample);
  return goal && (goal === 'minimize' ? sign.series.lows : sign.series.highs).best;
}

/** Whether a score set a new best after the sample, which a model full of NaN does not. */
export function improvedAfter(sign: Sign, sample: Sample, orWith = false): boolean {
  const best = bestOf(sign, sample);
  const first = sign.series.head.find(({ value }) => Number.isFinite(value))?.value;
  if (!best || first === undefined || best.value === 0 || isBroken(sign)) return false;
  const isBeside = orWith && best.origin === sample.origin && best.order === sample.order;
  return (isBeside || isLater(best, sample)) && Math.abs(best.value - first) > LEAST_GAIN * Math.abs(first);
}

/** Whether a score that came after the sample is still nearer to its best than to where it began. */
export function heldUpAfter(sign: Sign, sample: Sample): boolean {
  const { lastNumber: last, count, head, streak } = sign.series;
  const [first] = head;
  const best = bestOf(sign, sample);
  if (!last || !first || !best || streak.kind !== 'ordinary' || !isLater(last, sample)) return false;
  if (count === 1) return sign.isWhole;
  return Math.abs(last.value - best.value) < Math.abs(last.value - first.value) && best !== first;
}

export function blame({ name, base, series }: Sign, what: string): string {
  const { start = series.last } = series.streak;
  return `"${name}" ${what}: ${lineOf(base ?? name, start)}`;
}
