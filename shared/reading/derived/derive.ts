// Works out a study's derived metrics.
import { type Derivation, NOT_REACHED } from '../../model/reading.ts';
import { clip, formatCount } from '../../util/text.ts';
import type { Catalog } from '../lookup/catalog.ts';
import { isLack, type Lack, type Measure, type Use, useOf } from '../lookup/measure.ts';
import type { Question } from '../series/milestone.ts';
import { lineOf, QUOTE_LENGTH } from '../series/quote.ts';
import { sourcesOf } from '../series/wishes.ts';
import { atBest } from './at-best.ts';

type Answer = Pick<Measure, 'value' | 'readFrom' | 'resolution'>;

function answer(question: Question, { entry: { series, name }, wanted, sample: last }: Use): Answer {
  const { sample, count = 0 } = series.milestones.get(question)?.found ?? {};
  if (!sample) {
    const miss = question.kind === 'first' ? `never came to ${question.target}` : 'had no value by then';
    return { value: NOT_REACHED, readFrom: `"${wanted}" ${miss}. Its last: ${lineOf(name, last)}` };
  }
  const isCounted = question.unit === 'steps' && !series.reached;
  const counted = isCounted ? `value ${formatCount(count)} of "${wanted}", which has no steps: ` : '';
  const readFrom = counted + lineOf(name, sample);
  if (question.kind === 'at') {
    const value = Number.isFinite(sample.value) ? sample.value : Number.NaN;
    return { value, readFrom, resolution: series.resolutionOf(value) };
  }
  if (question.unit === 'seconds') return { value: sample.seconds, readFrom };
  // A value from before the first step is that of the untrained model.
  return { value: isCounted ? count : (sample.step ?? 0), readFrom };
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
      : answer(derivation, of);
  if (isLack(result)) return result;
  return { ...result, readFrom: clip(result.readFrom ?? '', QUOTE_LENGTH), name, uses };
}
