// Adam on one flat vector. One loop on the host costs less than the dozen tensor operations it replaces.

const BETA1 = 0.9;
const BETA2 = 0.999;
const EPSILON = 1e-8;

/** All that Adam changes as it goes. */
export interface AdamState {
  weights: Float32Array;
  means: Float64Array;
  squares: Float64Array;
  steps: number;
}

export function adamState(weights: Float32Array): AdamState {
  return {
    weights,
    means: new Float64Array(weights.length),
    squares: new Float64Array(weights.length),
    steps: 0,
  };
}

/** Returns a function that takes one step of Adam, changing `state` in place. */
export function adam(state: AdamState, lr: number): (gradient: Float32Array) => void {
  const { weights, means, squares } = state;
  return (gradient) => {
    const steps = ++state.steps;
    const stepSize = lr / (1 - BETA1 ** steps);
    const squareScale = 1 / (1 - BETA2 ** steps);
    for (let index = 0; index < weights.length; index++) {
      const slope = gradient[index] ?? NaN;
      const mean = BETA1 * (means[index] ?? NaN) + (1 - BETA1) * slope;
      const square = BETA2 * (squares[index] ?? NaN) + (1 - BETA2) * slope * slope;
      means[index] = mean;
      squares[index] = square;
      weights[index] =
        (weights[index] ?? NaN) - (stepSize * mean) / (Math.sqrt(square * squareScale) + EPSILON);
    }
  };
}
