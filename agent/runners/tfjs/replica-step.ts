// One step of many replicas, as one model with a leading replica axis. Nothing is ever summed across that axis.
import { compute, type Step, withGradients } from '#tracks/kit/training/evaluate';
import { sizeOf } from '#tracks/kit/training/model';
import type { Tensor, Tf } from '#tracks/kit/training/tf';
import { at, sum } from '#tracks/kit/training/vectors';
import { type Trace, Traced } from './replica-trace.ts';

function stacked(tf: Tf, traces: readonly Trace[], index: number): Tensor {
  const { shape } = at(at(traces, 0).nodes, index);
  const size = sizeOf(shape);
  const values = new Float32Array(traces.length * size);
  traces.forEach(({ nodes }, replica) => {
    const node = at(nodes, index);
    if ('values' in node) values.set(node.values, replica * size);
  });
  return tf.tensor(values, [traces.length, ...shape]);
}

/** The traces must have one signature. */
export async function stepTogether(tf: Tf, traces: readonly Trace[]): Promise<Step[]> {
  const { nodes, parameters } = at(traces, 0);
  const values = await compute(tf, () => {
    const tensors = nodes.map((node, index) => ('values' in node ? stacked(tf, traces, index) : undefined));
    const tensorOf = (operand: Traced | number): Tensor =>
      (operand instanceof Traced ? tensors[operand.index] : operand) as Tensor;
    const losses = (): Tensor => {
      for (const [index, node] of nodes.entries()) {
        if ('operation' in node)
          tensors[index] = node.operation.lifted(tf, node.operands.map(tensorOf), node.rest, node.shape);
      }
      return tensors.at(-1) as Tensor;
    };
    return withGradients(tf, tensors.slice(0, parameters) as Tensor[], losses, tf.ones([traces.length]));
  });
  const sizes = nodes.slice(0, parameters).map(({ shape }) => sizeOf(shape));
  return traces.map((_, replica) => {
    const gradient = new Float32Array(sum(sizes));
    let offset = 0;
    for (const size of sizes) {
      const start = traces.length * (1 + offset) + replica * size;
      gradient.set(values.subarray(start, start + size), offset);
      offset += size;
    }
    return { loss: at(values, replica), gradient };
  });
}
