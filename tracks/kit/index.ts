// The public API for writing tracks. Users' code depends on every name here.
export type { Metrics } from '#shared/model/metrics';
export { type Random, randomStream } from '#shared/util/random';
export { defineIdeas, type Idea, type IdeaContext, type IdeaStudy } from './stock/ideas.ts';
export { bySystem, readConfig } from './training/config.ts';
export { drawSplits, type Example, type Vector } from './training/data.ts';
export { defineTrack, type Progress, type ShardContext, type Track } from './training/define-track.ts';
export type { Activation } from './training/layers.ts';
export { mlp_tiny } from './training/mlp.ts';
export type { Loss, Model, Parameter } from './training/model.ts';
export type { Optimizer, OptimizerStep } from './training/optimizer.ts';
export type { Tensor, Tf } from './training/tf.ts';
export { type TrainedModel, type TrainOptions, train } from './training/train.ts';
export { transformer_tiny } from './training/transformer.ts';
