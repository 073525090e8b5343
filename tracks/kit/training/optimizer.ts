// What `train` needs of an optimiser other than its own Adam.

export interface OptimizerStep {
  /** Every parameter, end to end in the model's order. Change it in place. */
  weights: Float32Array;
  gradient: Float32Array;
  lr: number;
  /** From 1. */
  step: number;
  /** A vector as long as `weights`, which starts at zero and is kept between steps and in checkpoints. */
  state(name: string): Float64Array;
}

export type Optimizer = (step: OptimizerStep) => void;
