// A result that another study's rules have read is read again from what its run left, and never trained again.

import { hasMetrics } from '#shared/model/metrics';
import type { Step } from './events.ts';
import { awaitsAnswers } from './inspections.ts';
import { usableResult } from './reuse.ts';
import type { Group, KnownResult, WorkItem } from './state.ts';

/** `reading` is the id of the asking study's. Undefined where the result is of no use to it. */
export function howToUse(result: KnownResult, reading: string): 'as it is' | 'read again' | undefined {
  if (result.reading === reading) return 'as it is';
  if (result.kept === 'transcript') return 'read again';
  // An earlier version's result, whose id is that of its rules alone, counts under the same rules as it always has.
  if (!reading.startsWith(`${result.reading}-`)) return undefined;
  // Its log cannot tell stdout from stderr, and so serves only to check it for doubts.
  return result.kept === 'log' ? 'read again' : 'as it is';
}

export const runIdOf = ({ attemptId, readOf }: KnownResult): string => readOf ?? attemptId;

/** Adds it to the item's results, or to those that have to be read first. */
export function offerResult(item: WorkItem, result: KnownResult): void {
  const { results, unread, shard, group } = item;
  if ([...results, ...unread].some((known) => runIdOf(known) === runIdOf(result))) return;
  const use = howToUse(result, group.study.reading);
  if (use === 'read again') unread.push(result);
  else if (use && hasMetrics(result.metrics, shard.needs)) results.push(result);
}

/** One from an environment that the pool no longer has is left alone, as it may lack the metric for that reason. */
const nextToRead = ({ group, unread, environmentIndex }: WorkItem): KnownResult | undefined =>
  usableResult(group.study, group.phase, { results: unread, environmentIndex });

/** Its shards wait for those readings, which may settle it, or show where the rest belongs. */
export const awaitsReading = ({ study, items }: Group): boolean =>
  items.some((item) => item.unread.length > 0 && (awaitsAnswers(study.inspection) || nextToRead(item)));

/** One at a time for each item, since the first that can be read is usually enough. */
export function askForReadings({ effects }: Step, { study, items }: Group): void {
  for (const item of items) {
    const result = item.unread.length > 0 && !item.beingRead && nextToRead(item);
    if (!result) continue;
    item.beingRead = result;
    effects.push({ type: 'readAgain', studyId: study.id, shard: item.shard, result });
  }
}

/** Returns whether it has no other result, read or not. */
export function finishReading(item: WorkItem): boolean {
  item.unread = item.unread.filter((result) => result !== item.beingRead);
  item.beingRead = undefined;
  return item.results.length === 0 && !nextToRead(item);
}
