// Doubts a held-out value that unlabelled ranks print at their own pace, so that one step's lines are not together.
import { formatNumber } from '../../util/text.ts';
import { isNumber, isSame } from '../series/sample.ts';
import { isHeldOut } from '../series/words.ts';
import { averagesOver, type Finder } from './finding.ts';

export const driftingRanks: Finder = (use) => {
  const { entry, sample, wanted } = use;
  const { history, last, rivals } = entry.series;
  if (!history || !isNumber(last) || !last.line || !last.hasOwnStep || !isHeldOut(entry.name))
    return undefined;
  if (rivals?.headings.size !== 1 || rivals.parts.size > 0) return undefined;
  const { steps, values } = history;
  const valuesAt = (step: number | undefined): number[] => values.filter((_, index) => steps[index] === step);
  const tied = valuesAt(last.step);
  const before = steps.findLast((step) => step !== last.step);
  // A second stage, such as fine-tuning, starts again from the first step.
  const returns = steps.flatMap((step, index) => (step < (steps[index - 1] ?? 0) ? [step] : []));
  const isStaged =
    returns.length === 0 || (returns.every((step) => step === steps[0]) && steps.at(-2) !== last.step);
  const other = tied.find((value) => !isSame({ value }, { value: last.value }));
  if (other === undefined || isStaged || valuesAt(before).length !== tied.length) return undefined;
  if (averagesOver(use, tied.length)) return undefined;
  const cause = `"${wanted}" has ${tied.length} values at step ${last.step}, such as ${formatNumber(other)} and ${formatNumber(last.value)}.`;
  const fix = 'Have the script print their mean, or start each line with its rank.';
  return { kind: 'several_at_one_step', cause, read: sample, other: sample, fix };
};
