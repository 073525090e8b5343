// Forecast the next value of a series from the 16 before it.
import { randomStream } from '#shared/util/random';
import { drawSplits } from '../training/data.ts';
import { readRows } from './files.ts';
import { drawSeries } from './series.ts';
import { SIZES, type StockTask, splitInOrder, standardised } from './task.ts';

const WINDOW = 16;
/** Low enough that most of the error is a model's own, and so can be improved on. */
const NOISE_SD = 0.2;

export const sequence: StockTask = {
  classifies: false,
  epochs: 6,
  tokens: WINDOW,
  naive: (x) => x.slice(-1),
  generated: (seed) => drawSplits(seed, SIZES, (random) => drawSeries(random, WINDOW, NOISE_SD)),
  fromFile(path, seed) {
    const series = standardised(readRows(path).map(({ numbers }) => numbers.slice(-1))).flat();
    return splitInOrder(path, series.length - WINDOW, WINDOW, randomStream(seed, 'data/file'), (start) => ({
      x: series.slice(start, start + WINDOW),
      y: series.slice(start + WINDOW, start + WINDOW + 1),
    }));
  },
};
