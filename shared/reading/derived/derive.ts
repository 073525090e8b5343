// Works out a study's derived metrics.
import { type Derivation, NOT_REACHED } from '../../model/reading.ts';
import { clip, formatCount } from '../../util/text.ts';
import type { Catalog } from '../lookup/catalog.ts';
import { isLack, type Lack, type Measure, type Use, useOf } from '../lookup/measure.ts';
import { Milestone, type Question } from '../series/milestone.ts';
import { atStep, lineOf, QUOTE_LENGTH } from '../series/quote.ts';
import { sourcesOf } from '../series/wishes.ts';
import { atBest } from './at-best.ts';
import { meanName, runningMeans, windowOf } from './running-mean.ts';
import { stepDoubt } from './step-doubt.ts';

type Answer = Pick<Measure, 'value' | 'readFrom' | 'resolution' | 'doubt'>;

/** From so many steps on, being one short is a matter of counting. */
const MANY_STEPS = 100;

function find(question: Question, use: Use): Milestone['found'] {
  if (windowOf(use) === 1) return use.entry.series.milestones.get(question)?.found;
  const milestone = new Milestone(question);
  for (const { sample, index, isFull } of runningMeans(use)) if (isFull) milestone.add(sample, index + 1);
  return milestone.found;
}

function cameTo(step: number, { entry: { series } }: Use, catalog: Catalog): boolean {
  const { reached, count, pace } = series;
  if (!reached) return count >= step;
  if (pace.covers(step)) return true;
  // A metric may be reported only when it improves. The others show how far the run came, unless it counts epochs.
  const isComparable = reached.line === undefined || reached.context?.hasFineStep;
  const ends = isComparable ? catalog.entries().map((other) => other.series.reached) : [reached];
  const least = step >= MANY_STEPS ? step - 1 : step;
  return ends.some((end) => end?.origin === reached.origin && (end.step ?? 0) >= least);
}

function answer(question: Question, use: Use, found: Milestone['found'], catalog: Catalog): Answer {
  const { series, name } = use.entry;
  const isMean = windowOf(use) > 1;
  const subject = isMean ? meanName(use) : `"${use.wanted}"`;
  const missed = (how: string): Answer => ({
    value: NOT_REACHED,
    readFrom: `${subject} ${how}. Its last: ${lineOf(name, use.sample)}`,
  });
  if (!found)
    return missed(question.kind === 'first' ? `never came to ${question.target}` : 'had no value by then');
  const { sample, count, step } = found;
  const isCounted = question.unit === 'steps' && !series.reached;
  const counted = isCounted ? `value ${formatCount(count)} of "${use.wanted}", which has no steps: ` : '';
  const readFrom =
    counted + (isMean ? `${subject} was ${sample.value}${atStep(step)}` : lineOf(name, sample));
  if (question.kind === 'at') {
    if (question.unit === 'steps' && !cameTo(question.at, use, catalog))
      return missed(`ended before step ${question.at}`);
    const value = Number.isFinite(sample.value) ? sample.value : Number.NaN;
    return { value, readFrom, resolution: series.resolutionOf(value) };
  }
  if (question.unit === 'seconds') return { value: sample.seconds, readFrom };
  // A value from before the first step is that of the untrained model.
  return { value: isCounted ? count : (step ?? 0), readFrom };
}

function milestoneOf(question: Question, use: Use, catalog: Catalog): Answer {
  const found = find(question, use);
  const doubt = question.unit === 'steps' ? stepDoubt(use, found?.sample) : undefined;
  return { ...answer(question, use, found, catalog), doubt };
}

export function derived(name: string, derivation: Derivation, catalog: Catalog): Measure | Lack {
  const uses: Use[] = [];
  for (const source of sourcesOf(derivation)) {
    const use = useOf(catalog, source, true);
    if (isLack(use)) return use;
    uses.push(use);
  }
  const [of, by = of] = uses as [Use, Use?];
  const broken = uses.find(({ sample }) => !Number.isFinite(sample.value));
  const result: Answer | Lack = broken
    ? { value: Number.NaN, readFrom: lineOf(broken.entry.name, broken.sample) }
    : derivation.kind === 'atBest'
      ? atBest(name, of, by, derivation.goal)
      : milestoneOf(derivation, of, catalog);
  if (isLack(result)) return result;
  return { ...result, readFrom: clip(result.readFrom ?? '', QUOTE_LENGTH), name, uses };
}
