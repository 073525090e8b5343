// The pages of `watch`, and the view that each one shows.
import type { ShardPlace } from '#shared/wire/views';

export type Place =
  | { page: 'pool' }
  /** `stretches` narrows its grids, as the view's query. */
  | { page: 'study'; study: string; stretches?: Record<string, string> }
  | ({ page: 'shard' | 'log'; study: string } & ShardPlace);

export const shardPlace = (study: string, { system, config_index, seed }: ShardPlace): Place => ({
  page: 'shard',
  study,
  system,
  config_index,
  seed,
});

export function viewPath(place: Place): string {
  if (place.page === 'pool') return '/view';
  const study = `/studies/${encodeURIComponent(place.study)}`;
  if (place.page === 'study')
    return `${study}/view${place.stretches ? `?${new URLSearchParams(place.stretches)}` : ''}`;
  const { system, config_index, seed } = place;
  return `${study}/shard?${new URLSearchParams({ system, config_index: String(config_index), seed: String(seed) })}`;
}
