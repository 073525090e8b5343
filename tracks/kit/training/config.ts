// Checks on what a shard is asked to train. A typo must fail, not quietly train something else.

const KINDS = {
  number: { wanted: 'a finite number', holds: Number.isFinite },
  positive: { wanted: 'a number above 0', holds: (value: number) => Number.isFinite(value) && value > 0 },
  count: { wanted: 'a whole number above 0', holds: (value: number) => Number.isInteger(value) && value > 0 },
};

/** The numbers of a config, which must have exactly the keys of `kinds`. */
export function readConfig<Key extends string>(
  config: Readonly<Record<string, unknown>>,
  kinds: Readonly<Record<Key, 'number' | 'positive' | 'count'>>,
): Record<Key, number> {
  const keys = Object.keys(kinds) as Key[];
  const unknown = Object.keys(config).find((key) => !Object.hasOwn(kinds, key));
  if (unknown !== undefined)
    throw new Error(`Unknown config key "${unknown}". The keys are: ${keys.join(', ')}.`);
  for (const key of keys) {
    const value = config[key];
    const { wanted, holds } = KINDS[kinds[key]];
    if (typeof value !== 'number' || !holds(value)) {
      const found = typeof value === 'number' ? value : (JSON.stringify(value) ?? 'missing');
      throw new Error(`Config key "${key}" must be ${wanted}, but it is ${found}.`);
    }
  }
  return config as Record<Key, number>;
}

/** The choice that belongs to `system`, which must be one of those listed. */
export function bySystem<Choices extends object>(system: string, choices: Choices): Choices[keyof Choices] {
  if (!Object.hasOwn(choices, system)) {
    throw new Error(`Unknown system "${system}". The systems are: ${Object.keys(choices).join(', ')}.`);
  }
  return choices[system as keyof Choices];
}
