import type { Derivation } from './reading.ts';
import type { Goal } from './study-keys.ts';

const LOWER_IS_BETTER = /^(loss|losses|mse|rmse|mae|nll|err|error|perplexity|ppl)$/;
const HIGHER_IS_BETTER = /^(acc|accuracy|reward|rewards|return|returns|f1|auc|auroc)$/;
/** These turn a name's sense round, or take it away. */
const UNSETTLING = /^(neg|negative|minus|inv|inverse|std|var|variance|drop|gap|reduction|improvement|scale)$/;

const SPEED = /\b(throughput|[fqst]ps|mfu|speedup|per (s|sec|second))\b/;
const COST = /^(latency|seconds|secs?|ms|time|runtime|walltime|duration|elapsed|memory|mem|vram|ram|rss)$/;
/** All that may stand beside a cost, since more of `survival_time` or `free_memory` is better. */
const OF_A_COST =
  /^(peak|max|mean|avg|median|p\d+|total|per|in|train|training|val|eval|test|infer|inference|predict|forward|backward|fit|step|iter|epoch|batch|sample|token|gpu|cuda|cpu|wall|clock|used|usage|allocated|reserved|bytes|[kmg]i?b|[mun]?s|minutes|hours)$/;

const wordsOf = (metric: string): string[] =>
  metric
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/\/(s|sec|second)$/, ' per s')
    .match(/[a-z0-9]+/g) ?? [];

/** The goal that the name of a score settles, if it settles one. */
export function goalOfName(metric: string): Goal | undefined {
  const has = (pattern: RegExp): boolean => wordsOf(metric).some((word) => pattern.test(word));
  if (has(UNSETTLING) || has(LOWER_IS_BETTER) === has(HIGHER_IS_BETTER)) return undefined;
  return has(LOWER_IS_BETTER) ? 'minimize' : 'maximize';
}

/** The goal that the name of a time, a size or a speed settles, if it settles one. */
export function goalOfCost(metric: string): Goal | undefined {
  const words = wordsOf(metric.replace(/([KMG])iB/, '$1B').replace(/\d(?=[A-Z])/g, '$& '));
  if (words.some((word) => UNSETTLING.test(word) || LOWER_IS_BETTER.test(word))) return undefined;
  if (SPEED.test(words.join(' '))) return 'maximize';
  const others = words.filter((word) => !COST.test(word));
  return others.length < words.length && others.every((word) => OF_A_COST.test(word))
    ? 'minimize'
    : undefined;
}

/** The goal that a study's metric has unless the study gives one. */
export function goalOfMetric(metric: string, derive: Record<string, Derivation> = {}): Goal | undefined {
  const derivation = Object.hasOwn(derive, metric) ? derive[metric] : undefined;
  if (!derivation) return goalOfName(metric) ?? goalOfCost(metric);
  if (derivation.kind === 'first') return 'minimize';
  if (derivation.kind === 'atBest' && derivation.by === derivation.of) return derivation.goal;
  return goalOfMetric(derivation.of) ?? goalOfMetric(metric);
}
