// From a stored study's design back to the keys of a study file that gives it.

import { isDeepStrictEqual } from 'node:util';
import type { Amount } from '#shared/model/amount';
import { looksOf, type Study } from '#shared/model/study';
import { bareName } from '#shared/model/tasks';
import type { Keys } from './layer.ts';
import { DEFAULT_TUNING_SEEDS, seedList } from './seeds.ts';
import { gridKeys } from './stored-grids.ts';

const amountKey = (amount: Amount | undefined): string | number | undefined =>
  amount && (amount.percent ? `${amount.value}%` : amount.value);

/** A count or nothing where that gives them, so that they follow a change of `seeds` or `protocol`. */
function tuningSeedsKey({ tuningSeeds, seeds, protocol }: Study): number | number[] | undefined {
  const { length } = tuningSeeds;
  const counted = protocol === 'reuse' ? seeds.slice(0, length) : seedList(length, 1000);
  if (!isDeepStrictEqual(tuningSeeds, counted)) return tuningSeeds;
  const usual = Math.min(DEFAULT_TUNING_SEEDS, protocol === 'reuse' ? seeds.length : Infinity);
  return length === 0 || length === usual ? undefined : length;
}

/** A check that every idea has names no system, and so covers one that --set adds. */
function signatureKey({ signature, systems }: Study): Keys[] {
  const firstTask = systems.filter(({ task }) => task === systems[0].task);
  const checks = new Map<string, string[]>();
  for (const { kind: _, system: name, ...check } of signature) {
    const system = firstTask.find((each) => each.name === name);
    const amounts =
      'tolerance' in check ? { tolerance: amountKey(check.tolerance) } : { by: amountKey(check.by) };
    const text = JSON.stringify({ ...check, ...amounts });
    if (system) checks.set(text, [...(checks.get(text) ?? []), bareName(system)]);
  }
  return [...checks].flatMap(([text, names]) =>
    isDeepStrictEqual(names, firstTask.slice(1).map(bareName))
      ? [JSON.parse(text)]
      : names.map((system) => ({ ...JSON.parse(text), system })),
  );
}

/** `isSet` tells which keys --set gives. A goal belongs to its metric, and goes when that is replaced. */
export function designKeys(study: Study, isSet: (key: string) => boolean): Keys {
  const { metric, goal, selectOn, selectGoal, resources } = study;
  const selectsOnOther = selectOn !== metric;
  return {
    name: study.name,
    metric,
    goal: isSet('metric') ? undefined : goal,
    select_on: selectsOnOther ? selectOn : undefined,
    select_goal: !isSet('select_on') && (selectsOnOther || selectGoal !== goal) ? selectGoal : undefined,
    ...gridKeys(study.systems.map((system) => ({ ...system, name: bareName(system) }))),
    seeds: study.seeds,
    tuning_seeds: tuningSeedsKey(study),
    max_seeds: looksOf(study)?.most,
    extend_grid: study.extendGrid?.points,
    protocol: study.protocol,
    margin: amountKey(study.margin),
    signature: signatureKey(study),
    timeout: study.timeoutMs && study.timeoutMs / 1000,
    resources: resources && {
      gpus: resources.gpus,
      gpu_memory: resources.gpuMemoryMib && `${resources.gpuMemoryMib}MiB`,
      labels: resources.labels,
    },
  };
}
