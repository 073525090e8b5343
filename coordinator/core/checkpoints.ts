// Each unfinished shard's furthest checkpoint, which its next attempt starts from.
import type { Checkpoint } from '#shared/model/shard';
import type { Step } from './events.ts';
import type { Attempt, State, Task } from './state.ts';
import { mayUse } from './studies.ts';

export function checkpointFor(state: State, task: Task): Checkpoint | undefined {
  const kept = state.checkpoints.get(task.shard.key);
  return kept && mayUse(task, kept.studyId) ? kept.checkpoint : undefined;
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
  const isOfUse = kept && state.tasksByKey.get(key).every((task) => mayUse(task, kept.studyId));
  if (isOfUse && checkpoint.seconds <= kept.checkpoint.seconds) {
    effects.push({ type: 'deleteCheckpointFile', blob: checkpoint.blob });
    return;
  }
  dropCheckpoint(step, key);
  const saved = { key, studyId, attemptId: id, checkpoint };
  state.checkpoints.set(key, saved);
  effects.push({ type: 'saveCheckpoint', saved });
}
