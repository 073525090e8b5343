// Predict how a system's state changes over one step.
import { type Random, randomStream } from '#shared/util/random';
import { drawSplits, type Example } from '../training/data.ts';
import { at, subtract } from '../training/vectors.ts';
import { readRows } from './files.ts';
import { SIZES, type StockTask, splitInOrder, standardised } from './task.ts';

const SUBSTEPS = 100;
const DT = 0.02;
const DAMPING = 0.2;

/** A damped pendulum under a constant torque, over two seconds. */
function drawSwing(random: Random): Example {
  const x = [random.uniform(-Math.PI, Math.PI), random.uniform(-2, 2), random.uniform(-0.5, 0.5)];
  let [angle = 0, speed = 0, torque = 0] = x;
  for (let step = 0; step < SUBSTEPS; step++) {
    speed += DT * (torque - DAMPING * speed - Math.sin(angle));
    angle += DT * speed;
  }
  return { x, y: subtract([angle, speed], x) };
}

export const dynamics: StockTask = {
  classifies: false,
  epochs: 10,
  generated: (seed) => drawSplits(seed, SIZES, drawSwing),
  fromFile(path, seed) {
    const states = standardised(readRows(path).map(({ numbers }) => numbers));
    const changes = standardised(states.slice(1).map((next, step) => subtract(next, at(states, step))));
    return splitInOrder(path, changes.length, 1, randomStream(seed, 'data/file'), (step) => ({
      x: at(states, step),
      y: at(changes, step),
    }));
  },
};
