// From the configs of a stored study back to grids that give them, so that --set has something to override.
import { parse } from 'yaml';
import { type Config, configIdentity, keysOf } from '#shared/model/config';
import type { Keys } from './layer.ts';
import { isRange } from './range.ts';

export interface Arm {
  name: string;
  task?: string;
  configs: readonly Config[];
}

interface Factored extends Omit<Arm, 'configs'> {
  /** By key, its values, for each key that is crossed with all the others. */
  axes: Map<string, string[]>;
  /** What is left of the configs without those keys. */
  rest: Config[];
}

function factored({ configs, ...arm }: Arm): Factored {
  const axes = new Map<string, string[]>();
  let rest = [...configs];
  for (const key of keysOf(configs)) {
    if (!rest.every((config) => Object.hasOwn(config, key))) continue;
    const values = [...new Set(rest.map((config) => config[key] as string))];
    const others = new Map(rest.map(({ [key]: _, ...other }) => [configIdentity(other), other]));
    if (values.length * others.size !== rest.length) continue;
    if (key !== 'task' || arm.task === undefined) axes.set(key, values);
    rest = [...others.values()];
  }
  return { ...arm, axes, rest };
}

/** As a layer holds it, where 0 and 0.0 differ. */
const exactValue = (literal: string): unknown => parse(literal, { intAsBigInt: true });

function written(axis: readonly string[]): unknown {
  const values = axis.map(exactValue);
  const [only] = values;
  return values.length > 1 || Array.isArray(only) || isRange(only) ? values : only;
}

/** The keys `grid`, `tasks` and `systems`. Each value is put at the widest level that all its users share. */
export function gridKeys(arms: readonly Arm[]): { grid: Keys; tasks?: Keys; systems: Keys } {
  const all = arms.map(factored);
  const keys = [...new Set(all.flatMap(({ axes }) => [...axes.keys()]))];
  const agree = (some: Factored[], key: string): boolean =>
    new Set(some.map(({ axes }) => JSON.stringify(axes.get(key)))).size === 1;
  const named = (name: string): Factored[] => all.filter((arm) => arm.name === name);
  /** Takes from the first of `some` that has it each key that `belongs`. */
  const gridOf = (some: Factored[], belongs: (key: string, arm: Factored) => boolean): Keys =>
    Object.fromEntries(
      keys.flatMap((key) => {
        const axis = some.find((arm) => belongs(key, arm))?.axes.get(key);
        return axis ? [[key, written(axis)]] : [];
      }),
    );
  const tasks = [...new Set(all.flatMap(({ task }) => task ?? []))];
  const inTask = (task: string): Factored[] => all.filter((arm) => arm.task === task);
  const systemOf = (name: string): Keys => {
    const [{ rest }] = named(name) as [Factored];
    const configs = rest.map((config) =>
      Object.fromEntries(Object.entries(config).map(([key, literal]) => [key, exactValue(literal)])),
    );
    return {
      grid: gridOf(named(name), (key) => !agree(all, key) && agree(named(name), key)),
      ...(rest.length > 1 && { configs }),
    };
  };
  const taskOf = (task: string): Keys => ({
    grid: gridOf(inTask(task), (key, { name }) => !agree(named(name), key)),
  });
  return {
    grid: gridOf(all, (key) => agree(all, key)),
    ...(tasks.length > 0 && { tasks: Object.fromEntries(tasks.map((task) => [task, taskOf(task)])) }),
    systems: Object.fromEntries(all.map(({ name }) => [name, systemOf(name)])),
  };
}
