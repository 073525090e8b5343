// --system, --seed and --config, which pick shards out of a study.
import { InputError } from '#shared/util/errors';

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
