// Which shard `logs` prints, and which of its attempts.
import type { AttemptStory, ShardStories, ShardStory } from '#shared/wire/api';
import type { ShardView } from '#shared/wire/views';

/** The one that failed the study, else a running one, else the first that has any output, else the first. */
export function chooseShard({ study: { id, failure }, shards }: ShardStories): ShardStory | undefined {
  const failedIt = ({ system, config, seed }: ShardStory): boolean =>
    system === failure?.system &&
    seed === failure.seed &&
    JSON.stringify(config) === JSON.stringify(failure.config);
  return (
    shards.find(failedIt) ??
    shards.find(({ state }) => state === 'running') ??
    shards.find(({ attempts }) => attempts.some(({ study, counted }) => study === id || counted)) ??
    shards[0]
  );
}

/** Leaves out what other studies ran, unless this one counts it or is waiting for it. */
const attemptsOf = ({ attempts, study, state }: ShardView): AttemptStory[] =>
  attempts.filter(
    (attempt) =>
      attempt.study === study.id || attempt.counted || (attempt.ending === null && state === 'running'),
  );

/** First the counted one, or else the latest. Then each that follows, until one has been counted. */
export function nextAttempt(view: ShardView, previous: string | undefined): AttemptStory | undefined {
  const attempts = attemptsOf(view);
  if (previous === undefined) return attempts.find(({ counted }) => counted) ?? attempts.at(-1);
  const index = view.attempts.findIndex(({ id }) => id === previous);
  const last = view.attempts[index];
  if (last?.counted) return undefined;
  // A duplicate that began earlier may be the one that finished.
  return (
    view.attempts.slice(index + 1).find((attempt) => attempts.includes(attempt)) ??
    attempts.find(({ counted }) => counted)
  );
}
