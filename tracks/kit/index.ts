// The public API for writing tracks. Users' code depends on every name here.
export type { Metrics } from '#shared/metrics';
export { type Random, randomStream } from '#shared/random';
export { bySystem, readConfig } from './config.ts';
export { drawSplits, type Example, type Vector } from './data.ts';
export { defineTrack, type Progress, type ShardContext, type Track } from './define-track.ts';
export type { Activation } from './layers.ts';
export { mlp_tiny } from './mlp.ts';
export type { Loss, Model, Parameter } from './model.ts';
export type { Optimizer, OptimizerStep } from './optimizer.ts';
export { defineIdeas, type Idea, type IdeaContext, type IdeaStudy } from './stock/ideas.ts';
export type { Tensor, Tf } from './tf.ts';
export { type TrainedModel, type TrainOptions, train } from './train.ts';
export { transformer_tiny } from './transformer.ts';
