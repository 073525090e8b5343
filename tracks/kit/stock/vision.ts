// Tell small grey images apart.
import { type Random, randomStream } from '#shared/util/random';
import { drawSplits, type Example } from '../training/data.ts';
import { at, range } from '../training/vectors.ts';
import { readRows } from './files.ts';
import { oneHot, SIZES, type StockTask, splitInOrder } from './task.ts';

const SIDE = 8;
const NOISE_SD = 0.3;
const MOST_CLASSES = 100;

/** Whether each of a ring, a plus, a cross and a block covers a pixel so far from its centre. */
const SHAPES: ((across: number, down: number) => boolean)[] = [
  (across, down) => Math.max(across, down) === 2,
  (across, down) => Math.min(across, down) === 0 && Math.max(across, down) <= 2,
  (across, down) => across === down && across <= 2,
  (across, down) => Math.max(across, down) <= 1,
];

function drawImage(random: Random): Example {
  const [shape, column, row] = [
    random.below(SHAPES.length),
    2 + random.below(SIDE - 4),
    2 + random.below(SIDE - 4),
  ];
  const brightness = random.uniform(0.5, 1);
  const x = range(SIDE * SIDE).map((pixel) => {
    const isLit = at(SHAPES, shape)(
      Math.abs((pixel % SIDE) - column),
      Math.abs(Math.floor(pixel / SIDE) - row),
    );
    return brightness * Number(isLit) + NOISE_SD * random.normal();
  });
  return { x, y: oneHot(shape, SHAPES.length) };
}

export const vision: StockTask = {
  classifies: true,
  epochs: 10,
  generated: (seed) => drawSplits(seed, SIZES, drawImage),
  fromFile(path, seed) {
    const images = readRows(path, { labelled: true }).map(({ label = '', numbers }) => ({
      label,
      pixels: numbers,
    }));
    const classes = [...new Set(images.map(({ label }) => label))].sort();
    if (classes.length < 2 || classes.length > MOST_CLASSES)
      throw new Error(
        `${path} has ${classes.length} different labels, and needs from 2 to ${MOST_CLASSES}. Put each image's label in the first column, or in one named "label".`,
      );
    const brightest =
      images.reduce((most, { pixels }) => pixels.reduce((a, b) => Math.max(a, Math.abs(b)), most), 0) || 1;
    // Files are often sorted by label. Every seed has the same shuffle, so no image is both tuned on and tested on.
    const order = randomStream(0, 'data/shuffle').permutation(images.length);
    return splitInOrder(path, images.length, 0, randomStream(seed, 'data/file'), (position) => {
      const { label, pixels } = at(images, at(order, position));
      return {
        x: pixels.map((pixel) => pixel / brightest),
        y: oneHot(classes.indexOf(label), classes.length),
      };
    });
  },
};
