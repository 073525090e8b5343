// The types of TensorFlow.js, and no more: a track is handed `tf`, so its declaration loads without it.
import type * as tfjs from '@tensorflow/tfjs-core';

export type Tf = typeof tfjs;
export type Tensor = tfjs.Tensor;
export type Scalar = tfjs.Scalar;
