// The training loop: an optimiser on the mean loss of shuffled batches.
import { randomStream } from '#shared/util/random';
import { type AdamState, adam, adamState } from './adam.ts';
import { readConfig } from './config.ts';
import { batches, type Example, type Vector } from './data.ts';
import type { ShardContext } from './define-track.ts';
import { lossAndGradient, predict, type Step } from './evaluate.ts';
import { initialWeights, type Model } from './model.ts';
import type { Optimizer } from './optimizer.ts';
import { at, mean, subtract } from './vectors.ts';

export interface TrainOptions {
  model: Model;
  examples: readonly Example[];
  lr: number;
  epochs: number;
  /** Default: 32. The last batch of an epoch holds what remains. */
  batchSize?: number;
  /** Replaces each batch before its step, for example to add noise. */
  augment?(batch: readonly Example[]): readonly Example[];
  /** Default: Adam. */
  optimizer?: Optimizer;
}

/** A model with its trained weights. It holds no tensors, so there is nothing to dispose of. */
export interface TrainedModel {
  /** The output for each input. */
  predict(inputs: readonly Vector[]): Promise<number[][]>;
  /** The squared error, averaged over examples and outputs. */
  mse(examples: readonly Example[]): Promise<number>;
  /** The gradient of the loss on one batch, in the order of the model's parameters. */
  gradient(batch: readonly Example[]): Promise<number[]>;
}

interface Training extends AdamState {
  /** For each epoch so far, the loss summed over its examples so far. */
  losses: number[];
  /** Another optimiser's vectors, by name. */
  state?: Map<string, Float64Array>;
}

function stepper(training: Training, optimizer: Optimizer, lr: number): (gradient: Float32Array) => void {
  const { weights } = training;
  const state = (name: string): Float64Array => {
    const vector = training.state?.get(name) ?? new Float64Array(weights.length);
    training.state = (training.state ?? new Map()).set(name, vector);
    return vector;
  };
  return (gradient) => optimizer({ weights, gradient, lr, step: ++training.steps, state });
}

/** A request to stop is heard only between turns of the event loop, and a step on wasm never ends one. */
const LONGEST_TURN_MS = 50;

/**
 * Trains a model and reports `train_loss` after each epoch. The initial weights and the batch order come from
 * the seed's streams `weights` and `batches`, so every system of a study gets the same. A shard that is stopped
 * carries on from the same step in its next attempt.
 */
export async function train(
  shard: Pick<ShardContext, 'tf' | 'seed' | 'progress' | 'resumable' | 'replicaStep'>,
  options: TrainOptions,
): Promise<TrainedModel> {
  const { tf, seed, replicaStep } = shard;
  const { model, examples, lr, epochs, batchSize = 32, augment = (batch) => batch } = options;
  readConfig({ lr, epochs, batchSize }, { lr: 'positive', epochs: 'count', batchSize: 'count' });
  if (examples.length === 0) throw new Error('There are no examples to train on.');

  const training: Training = shard.resumable?.((): Training => training) ?? {
    ...adamState(initialWeights(model, randomStream(seed, 'weights'))),
    losses: [],
  };
  const { weights, losses } = training;
  const order = randomStream(seed, 'batches');
  const step = options.optimizer ? stepper(training, options.optimizer, lr) : adam(training, lr);
  const measure = (batch: readonly Example[]): Promise<Step> =>
    replicaStep ? replicaStep(model, weights, batch) : lossAndGradient(tf, model, weights, batch);
  let drawn = 0;
  let turnEndsAtMs = performance.now() + LONGEST_TURN_MS;

  for (let epoch = 0; epoch < epochs; epoch++) {
    const shuffled = order.permutation(examples.length).map((index) => at(examples, index));
    for (const batch of batches(shuffled, batchSize)) {
      // Drawn even for the steps that an earlier attempt took, which brings every random stream to where it was.
      const augmented = augment(batch);
      if (++drawn > training.steps) {
        const { loss, gradient } = await measure(augmented);
        step(gradient);
        losses[epoch] = (losses[epoch] ?? 0) + loss * batch.length;
      }
      // A replica's step ends a turn anyway, and one more would put it behind the others.
      if (replicaStep || performance.now() < turnEndsAtMs) continue;
      await new Promise((resolve) => setImmediate(resolve));
      turnEndsAtMs = performance.now() + LONGEST_TURN_MS;
    }
    shard.progress({
      step: epoch + 1,
      fraction: (epoch + 1) / epochs,
      metrics: { train_loss: at(losses, epoch) / examples.length },
    });
  }

  return {
    predict: (inputs) => predict(tf, model, weights, inputs),
    async mse(held) {
      const inputs = held.map((example) => example.x);
      const outputs = await predict(tf, model, weights, inputs);
      return mean(
        held.map(({ y }, index) => mean(subtract(at(outputs, index), y).map((error) => error ** 2))),
      );
    },
    gradient: async (batch) => Array.from((await measure(batch)).gradient),
  };
}
