// From grids to each system's list of configs.
import { type Config, configIdentity, configJson } from '#shared/model/config';
import { KiB, limits } from '#shared/model/limits';
import { isMapping, type Path } from './layer.ts';
import { isRange, rangeValues } from './range.ts';
import { type StudySource, valueAt } from './source.ts';

/** By key, the JSON text of each value that it takes. */
type Axes = Map<string, string[]>;

function literalOf(source: StudySource, path: Path, value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) source.fail(path, 'must be a finite number. Pass "inf" as text, in quotes.');
    return /[.e]/.test(String(value)) ? String(value) : `${value}.0`;
  }
  if (typeof value === 'string' && value.includes('\0'))
    source.fail(path, 'holds a NUL character, which no program can be given. Remove it.');
  if (Array.isArray(value)) return `[${value.map((item) => literalOf(source, path, item)).join(',')}]`;
  if (!isMapping(value)) return JSON.stringify(value) ?? source.fail(path, 'must be plain data.');
  return configJson(
    Object.fromEntries(Object.entries(value).map(([key, item]) => [key, literalOf(source, path, item)])),
  );
}

/** Equal for 1 and 1.0, which are one value listed twice. */
const sameness = (literal: string): string => literal.replace(/^(-?\d+)\.0$/, '$1');

function firstOfEach<Item>(items: readonly Item[], identity: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(identity(item)) && seen.add(identity(item)));
}

/** In a whole config, a list is a value like any other. */
function axesAt(source: StudySource, path: Path, { sweeps }: { sweeps: boolean }): Axes {
  return new Map(
    Object.entries(valueAt(source.exact, path) ?? {}).map(([key, value]) => {
      const at = [...path, key];
      if (key === 'seed' || key === 'system')
        source.fail(at, `is not a config key. Use the study's "${key}s".`);
      if (key === 'task' && source.file.tasks) source.fail(at, 'is set by "tasks". Remove one of the two.');
      const written =
        sweeps && isRange(value) ? rangeValues(value, at, (...fault) => source.fail(...fault)) : value;
      const values: unknown[] = sweeps && Array.isArray(written) ? written : [written];
      if (values.length === 0) source.fail(at, 'is an empty list. Give it a value.');
      const literals = values.map((item) => literalOf(source, at, item));
      if (literals.some((literal) => literal.length > limits.configBytes / 2)) {
        source.fail(
          at,
          `has a value of more than ${limits.configBytes / 2 / KiB} KiB. Put it in a file, and give the path.`,
        );
      }
      return [key, firstOfEach(literals, sameness)];
    }),
  );
}

/** A system's configs, not yet multiplied out, so that a vast grid can be refused before it is built. */
export interface SystemGrid {
  size: number;
  /** Whether its own grid sets the key. */
  inGrid(key: string): boolean;
  /** Whether every one of its `configs` sets the key, so that no grid's value shows. */
  inConfigs(key: string): boolean;
  configs(): Config[];
}

function product(axes: Axes): Config[] {
  return [...axes].reduce<Config[]>(
    (configs, [key, literals]) =>
      configs.flatMap((config) => literals.map((literal) => ({ ...config, [key]: literal }))),
    [{}],
  );
}

export function systemGrid(source: StudySource, system: string, task?: string): SystemGrid {
  const shared = axesAt(source, ['grid'], { sweeps: true });
  if (task !== undefined) {
    shared.set('task', [JSON.stringify(task)]);
    for (const axis of axesAt(source, ['tasks', task, 'grid'], { sweeps: true })) shared.set(...axis);
  }
  const own = axesAt(source, ['systems', system, 'grid'], { sweeps: true });
  const listed = source.file.systems?.[system]?.configs?.map((_, index) =>
    axesAt(source, ['systems', system, 'configs', index], { sweeps: false }),
  ) ?? [new Map()];
  const blocks = listed.map((config): Axes => new Map([...shared, ...own, ...config]));
  const sizeOf = (axes: Axes): number =>
    [...axes.values()].reduce((size, literals) => size * literals.length, 1);
  const identity = (config: Config): string =>
    configIdentity(
      Object.fromEntries(Object.entries(config).map(([key, literal]) => [key, sameness(literal)])),
    );
  return {
    size: blocks.reduce((sum, axes) => sum + sizeOf(axes), 0),
    inGrid: (key) => own.has(key),
    inConfigs: (key) => listed.every((config) => config.has(key)),
    configs: () =>
      blocks.length > 1 ? firstOfEach(blocks.flatMap(product), identity) : blocks.flatMap(product),
  };
}
