// How a stock task is scored, whatever a system was trained on.
import type { Example, Vector } from '../training/data.ts';
import type { Loss } from '../training/model.ts';
import { at, dot, mean, subtract, sum } from '../training/vectors.ts';
import type { Splits, StockTask } from './task.ts';

export const crossEntropy: Loss = (tf, logits, target) =>
  tf.neg(tf.sum(tf.mul(tf.logSoftmax(logits), target), 1));

function negativeLogLikelihood(logits: Vector, target: Vector): number {
  const largest = Math.max(...logits);
  return largest + Math.log(sum(logits.map((logit) => Math.exp(logit - largest)))) - dot(logits, target);
}

const squaredError = (output: Vector, target: Vector): number =>
  mean(subtract(output, target).map((error) => error ** 2));

export const lossOf = (
  { classifies }: StockTask,
  outputs: readonly Vector[],
  examples: readonly Example[],
): number =>
  mean(
    examples.map(({ y }, index) =>
      (classifies ? negativeLogLikelihood : squaredError)(at(outputs, index), y),
    ),
  );

export const accuracy = (outputs: readonly Vector[], examples: readonly Example[]): number =>
  mean(outputs.map((logits, index) => at(examples, index).y[logits.indexOf(Math.max(...logits))] ?? 0));

/** The test loss of the better of the mean training target and the task's naive guess. */
export function trivialLoss(task: StockTask, { train, test }: Splits): number {
  const totals = at(train, 0).y.map((_, output) => sum(train.map(({ y }) => at(y, output))));
  // Half a count each, so that a class that was never seen is not infinitely surprising.
  const constant = totals.map((total) => (task.classifies ? Math.log(total + 0.5) : total / train.length));
  const guesses = [(): Vector => constant, ...(task.naive ? [task.naive] : [])];
  return Math.min(
    ...guesses.map((guess) =>
      lossOf(
        task,
        test.map(({ x }) => guess(x)),
        test,
      ),
    ),
  );
}
