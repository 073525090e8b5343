// --system, --seed and --config, which pick shards out of a study.
import { describeConfig } from '#shared/config';
import { InputError } from '#shared/errors';
import type { ConfigValues } from '#shared/report';

export interface ShardFlags {
  system?: string;
  seed?: number;
  config?: string[];
}

export function settingsOf({ config = [] }: ShardFlags): string[] {
  const malformed = config.find((setting) => !/^[^=]+=/.test(setting));
  if (malformed === undefined) return config;
  throw new InputError(`--config needs key=value, such as lr=0.003, but got "${malformed}".`);
}

export function shardQuery(flags: ShardFlags): URLSearchParams {
  const query = new URLSearchParams(
    settingsOf(flags).map((setting): [string, string] => ['config', setting]),
  );
  if (flags.system !== undefined) query.set('system', flags.system);
  if (flags.seed !== undefined) query.set('seed', String(flags.seed));
  return query;
}

export const describeShard = ({
  system,
  config,
  seed,
}: {
  system: string;
  config: ConfigValues;
  seed: number;
}): string => [system, describeConfig(config), `seed ${seed}`].filter(Boolean).join(', ');
