// Studies with made-up scores, taken through the product's own plan, selection, extension and stopping rule.

import { DEFAULT_READING } from '#shared/model/reading';
import { Board } from '#shared/plan/board';
import { plan } from '#shared/plan/plan';
import { sequentialTest } from '#shared/stats/comparison';
import { ALPHA } from '#shared/stats/power';
import { unevenSpread } from '#shared/stats/spread';
import { randomStream } from '#shared/util/random';

const range = (length, first = 0) => Array.from({ length }, (_, index) => first + index);

/** Each has mean 0 and standard deviation 1. */
export const NOISES = {
  normal: (random) => random.normal(),
  'heavy-tailed': (random) => random.normal() / Math.hypot(random.normal(), random.normal(), random.normal()),
  skewed: (random) => -Math.log(random.uniform()) - 1,
};

/** `budgets` has each system's number of learning rates, the baseline's first. */
export function studyOf({ budgets = [3, 3], maxSeeds, extendGrid, protocol = 'fresh', margin, within }) {
  return {
    name: 'simulated',
    metric: 'loss',
    goal: 'minimize',
    selectOn: 'loss',
    selectGoal: 'minimize',
    systems: budgets.map((budget, index) => ({
      name: index === 0 ? 'baseline' : `idea${index}`,
      code: { kind: 'builtin', reading: DEFAULT_READING },
      configs: range(budget).map((step) => ({ lr: String(0.001 * 2 ** step) })),
    })),
    seeds: range(8),
    tuningSeeds: range(4, protocol === 'fresh' ? 1000 : 0),
    protocol,
    margin,
    guards: within && [{ metric: 'cost', goal: 'minimize', within: { value: within, percent: false } }],
    sequential: maxSeeds && { firstPairs: 8, furtherSeeds: range(maxSeeds - 8, 8) },
    extendGrid: extendGrid && { key: 'lr', points: extendGrid },
    signature: [],
    about: { track: 'simulated', files: [] },
  };
}

/**
 * Every config of a system scores alike: what its seed gives all systems, and noise of its own, which is scaled so that
 * a pair's difference has a standard deviation of 1. Ideas are lower by `effect`, and `costlier` on a guard's metric.
 * `onCount` sees each counted shard.
 */
export function runToEnd(
  study,
  { noise, effect = 0, ideaSpread = 1, seedSpread = 1, costlier },
  random,
  onCount,
) {
  const drawn = new Map();
  const once = (key, draw) => drawn.get(key) ?? drawn.set(key, draw()).get(key);
  let { board, stage } = plan(new Board(study));
  for (; stage; { board, stage } = plan(board)) {
    for (const shard of [...stage.groups].flat()) {
      const { system, configIndex, seed } = shard;
      const isIdea = system.name !== 'baseline';
      const own = once(`${system.name} ${configIndex} ${seed}`, () => Math.SQRT1_2 * NOISES[noise](random));
      const metrics = {
        loss: 10 + seedSpread * once(seed, random.normal) + (isIdea ? ideaSpread * own - effect : own),
      };
      if (study.guards) metrics.cost = 10 + Math.SQRT1_2 * NOISES[noise](random) + (isIdea ? costlier : 0);
      board.count(stage.phase, { system: system.name, config_index: configIndex, seed }, metrics);
      onCount?.(stage.phase, shard, metrics);
    }
  }
  return board;
}

/** For each idea, what its report would say. A sequential interval takes fifty tests to find, and trying one value takes one. */
export function findingsOn(board, difference) {
  return [...board.judgements()].map(({ test, conclusion }) => ({
    isSignificant: conclusion === 'better' || conclusion === 'worse',
    isAhead: test.direction === 'better',
    covers: test.looks
      ? !sequentialTest(test.pairs, 'minimize', test.looks).rejects(ALPHA, difference)
      : test.interval[0] <= difference && difference <= test.interval[1],
  }));
}

/** Shares of `count` studies. */
export function simulate(design, world, count) {
  const study = studyOf(design);
  const random = randomStream(0, JSON.stringify([design, world]));
  const sums = { anyVerdict: 0, anyBetter: 0, covered: 0, pairs: 0 };
  for (let index = 0; index < count; index++) {
    const board = runToEnd(study, world, random);
    const found = findingsOn(board, -(world.effect ?? 0));
    sums.anyVerdict += found.some(({ isSignificant }) => isSignificant);
    sums.anyBetter += found.some(({ isSignificant, isAhead }) => isSignificant && isAhead);
    sums.covered += found.filter(({ covers }) => covers).length / found.length;
    sums.pairs += board.study.seeds.length;
  }
  return Object.fromEntries(Object.entries(sums).map(([name, sum]) => [name, sum / count]));
}

/** For each of `count` studies of one idea, what its judge found. */
export function judgedIdeas(design, world, count) {
  const study = studyOf(design);
  const random = randomStream(0, JSON.stringify([design, world]));
  return range(count).map(() => {
    const [{ test, conclusion, guards }] = runToEnd(study, world, random).judgements();
    const isSignificant = conclusion === 'better' || conclusion === 'worse';
    return {
      isSignificant,
      isBetter: conclusion === 'better',
      isUneven: unevenSpread(test.pairs, isSignificant) !== undefined,
      held: guards()[0]?.held,
    };
  });
}

export const DESIGNS = {
  'Fixed, 8 pairs': {},
  'Fixed, 1 config against 9': { budgets: [1, 9] },
  'Three ideas': { budgets: [3, 3, 3, 3] },
  '`extend_grid: 2`': { extendGrid: 2 },
  '`extend_grid: 2`, 2 configs against 9': { extendGrid: 2, budgets: [2, 9] },
  '`max_seeds: 32`': { maxSeeds: 32 },
  '`max_seeds: 32`, `extend_grid: 2`, three ideas of 3, 5 and 9 configs against 2': {
    maxSeeds: 32,
    extendGrid: 2,
    budgets: [2, 3, 5, 9],
  },
};
