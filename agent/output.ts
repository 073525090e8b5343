// How an agent reads printed metrics, for the commands that draft and check a study file.
export { PairScanner } from './core/output/pairs.ts';
export { compilePattern } from './core/output/patterns.ts';
