import { expect, test } from 'vitest';
import { loadWasm } from '#agent/runners/tfjs/wasm';
import { randomStream } from '#shared/util/random';
import { batches } from './data.ts';
import { predict } from './evaluate.ts';
import { initialWeights, unflatten } from './model.ts';
import { transformer_tiny } from './transformer.ts';
import { centred, dot, mean, range, sum } from './vectors.ts';

/** The textbook computation, one token at a time, with none of the model's reshaping or shortcuts. */
function reference(weights, tokens) {
  const add = (a, b) => a.map((value, index) => value + b[index]);
  const column = (rows, index) => rows.map((row) => row[index]);
  const dense = (name, x) =>
    weights[`${name}.bias`].map((bias, index) => bias + dot(x, column(weights[`${name}.weight`], index)));
  const norm = (name, x) => {
    const sd = Math.sqrt(mean(centred(x).map((value) => value ** 2)) + 1e-5);
    const scaled = centred(x).map((value, index) => (value / sd) * weights[`${name}.weight`][index]);
    return add(scaled, weights[`${name}.bias`]);
  };

  let states = tokens.map((token, index) => add(dense('embed', token), weights.position[index]));
  for (const block of ['block1', 'block2']) {
    const [queries, keys, values] = ['query', 'key', 'value'].map((name) =>
      states.map((state) => dense(`${block}.${name}`, norm(`${block}.norm1`, state))),
    );
    states = states.map((state, index) => {
      const attended = [0, 16].flatMap((start) => {
        const head = (vector) => vector.slice(start, start + 16);
        const odds = keys.map((key) => Math.exp(dot(head(queries[index]), head(key)) / 4));
        return range(16).map((offset) => dot(odds, column(values, start + offset)) / sum(odds));
      });
      const mixed = add(state, dense(`${block}.merge`, attended));
      const hidden = dense(`${block}.expand`, norm(`${block}.norm2`, mixed)).map((value) =>
        Math.max(0, value),
      );
      return add(mixed, dense(`${block}.contract`, hidden));
    });
  }
  return dense('head', norm('norm', states.at(-1)));
}

test('matches a plain implementation', async () => {
  const tf = await loadWasm();
  const random = randomStream(0, 'transformer');
  const model = transformer_tiny({ tokens: 5, features: 2, outputs: 3 });
  const flat = initialWeights(model, random).map((weight) => weight + 0.1 * random.normal());
  const tensors = Object.entries(unflatten(tf, model, flat));
  const weights = Object.fromEntries(tensors.map(([name, tensor]) => [name, tensor.arraySync()]));
  const inputs = range(3).map(() => range(10).map(() => random.normal()));

  expect(await predict(tf, model, flat, inputs)).toEqual(
    inputs.map((x) => reference(weights, [...batches(x, 2)]).map((value) => expect.closeTo(value, 4))),
  );
});
