import type { Goal } from './study-keys.ts';

const LOWER_IS_BETTER = /^(loss|losses|mse|rmse|mae|nll|err|error|perplexity|ppl)$/;
const HIGHER_IS_BETTER = /^(acc|accuracy|reward|rewards|return|returns|f1|auc|auroc)$/;
/** These turn a name's sense round, or take it away. */
const UNSETTLING = /^(neg|negative|minus|inv|inverse|std|var|variance|drop|gap|reduction|improvement|scale)$/;

/** The goal that a metric's name settles, if it settles one. */
export function goalOfName(metric: string): Goal | undefined {
  const words = metric
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z0-9]+/);
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  if (has(UNSETTLING) || has(LOWER_IS_BETTER) === has(HIGHER_IS_BETTER)) return undefined;
  return has(LOWER_IS_BETTER) ? 'minimize' : 'maximize';
}
