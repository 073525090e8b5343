import { isNumber, isSame } from '../series/sample.ts';
import { type Finder, isExtracted, labelled } from './finding.ts';

export const batchBesideMean: Finder = (use, catalog) => {
  const { entry, sample, wanted } = use;
  const { lows, highs, rivals, lastNumber } = entry.series;
  // The best batch is often a pass's first, whose mean is still itself.
  const read = [sample, lastNumber].find((each) => each?.context?.beside !== each?.value) ?? sample;
  const mean = read.context?.beside;
  if (mean === undefined || sample.context?.beside === undefined || isExtracted(use, catalog))
    return undefined;
  if (!isNumber(read) || isSame(read, { value: mean })) return undefined;
  // The `0.2` of `87.8 (0.2)` is a standard deviation.
  const isAmongValues = mean >= (lows.best?.value ?? 0) && mean <= (highs.best?.value ?? 0);
  const isNear = mean / read.value > 0.5 && mean / read.value < 2;
  const saysSo = /\[ *\d+ *\/ *\d+|\( *(?:running|avg|average|mean)/i.test(read.line ?? '');
  if (!saysSo && !rivals?.wasBesideItself && !isAmongValues && !isNear) return undefined;
  const cause = `"${wanted}" was read as ${read.value}, which looks like one batch's value beside the mean ${mean}.`;
  const names = [labelled('mean', entry), labelled('batch', entry)];
  return { kind: 'batch_beside_mean', cause, read, other: read, names };
};
