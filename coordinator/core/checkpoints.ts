// Each unfinished shard's furthest checkpoint, which its next attempt starts from.
import type { Checkpoint } from '#shared/model/shard';
import type { Step } from './events.ts';
import type { Attempt, State, WorkItem } from './state.ts';
import { mayUse } from './studies.ts';

export function checkpointFor(state: State, item: WorkItem): Checkpoint | undefined {
  const kept = state.checkpoints.get(item.shard.key);
  // A time that was spent in two places says nothing.
  const { study, phase } = item.group;
  return kept && mayUse(item, kept.studyId) && !study.timed[phase] ? kept.checkpoint : undefined;
}

export function dropCheckpoint({ state, effects }: Step, key: string): void {
  const kept = state.checkpoints.get(key);
  if (!kept) return;
  state.checkpoints.delete(key);
  effects.push({ type: 'dropCheckpoint', key }, { type: 'deleteCheckpointFile', blob: kept.checkpoint.blob });
}

/** It may come late, from an agent that was stopped before it could deliver it. */
export function keepCheckpoint(step: Step, { id, key, studyId }: Attempt, checkpoint: Checkpoint): void {
  const { state, effects } = step;
  const kept = state.checkpoints.get(key);
  if (kept?.checkpoint.blob === checkpoint.blob) return;
  // A study that starts afresh has no use for an earlier one's, however far that got.
  const isOfUse = kept && state.itemsByKey.get(key).every((item) => mayUse(item, kept.studyId));
  if (isOfUse && checkpoint.seconds <= kept.checkpoint.seconds) {
    effects.push({ type: 'deleteCheckpointFile', blob: checkpoint.blob });
    return;
  }
  dropCheckpoint(step, key);
  const saved = { key, studyId, attemptId: id, checkpoint };
  state.checkpoints.set(key, saved);
  effects.push({ type: 'saveCheckpoint', saved });
}
