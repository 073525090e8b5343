// What is wrong with a study before any shard has run.
import type { Warning } from '#shared/report';
import { fewestPairs } from '#shared/stats/power';
import type { Study } from '#shared/study';
import { count, formatP } from '#shared/text';
import { isTuned } from './selection.ts';

export function tooFewPairs(pairCount: number, comparisons: number): Warning[] {
  const needed = fewestPairs(comparisons);
  if (pairCount >= needed) return [];
  const smallest = formatP(Math.min(1, 2 ** (1 - pairCount) * comparisons));
  const message = `With ${count(pairCount, 'pair')} the smallest possible p is ${smallest}, so no result can be significant. Use at least ${needed} seeds.`;
  return [{ code: 'too_few_pairs', message }];
}

function unequalBudgets({ systems }: Study): Warning[] {
  if (new Set(systems.map((system) => system.configs.length)).size === 1) return [];
  const budgets = systems
    .map((system) => `${system.name} has ${count(system.configs.length, 'config')}`)
    .join(', ');
  const message = `The systems are tuned unequally (${budgets}), which favours the larger grid. Give each as many configs.`;
  return [{ code: 'unequal_budgets', message }];
}

function selectedOnTest({ systems, selectOn }: Study): Warning[] {
  if (!systems.some(isTuned) || !/(^|[^a-z])test/i.test(selectOn)) return [];
  const message = `Configs are chosen on ${selectOn}, a test metric, so the scores are optimistic. Set select_on to a validation metric.`;
  return [{ code: 'selected_on_test', message }];
}

export const designWarnings = (study: Study): Warning[] => [
  ...tooFewPairs(study.seeds.length, study.systems.length - 1),
  ...unequalBudgets(study),
  ...selectedOnTest(study),
];
