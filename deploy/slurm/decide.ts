// What to submit and cancel, from one look at the pool and the queue. It has no clock, socket or process.
import { limits } from '#shared/model/limits';
import { eventsIn, hasJoined, isShardEvent } from '../agents/log.ts';
import type { QueuedJob } from './commands.ts';

/** How a job ended: with work done, with none to do, before it joined, by a crash, or cut off with nothing kept. */
export type JobEnding = 'worked' | 'idle' | 'absent' | 'crashed' | 'overran';

/** A study that is neither paused nor over. */
export interface Demand {
  id: string;
  phase: string | null;
  waiting: number;
  running: number;
}

export interface Job extends QueuedJob {
  /** The studies of the shards that its agent runs, while that is in the pool and takes work. */
  studies?: string[];
  hasJoined: boolean;
}

export interface Observation {
  studies: Demand[];
  jobs: Job[];
  /** Of the jobs that have left the queue since the last look. */
  endings: JobEnding[];
}

export interface History {
  /** Jobs in a row that came to nothing. */
  failures: number;
  /** What waited, and which jobs idled, at the last look. */
  waited: Demand[];
  idled: string[];
  /** The studies that an idle agent would not take, as they were then. */
  refused: Demand[];
}

export interface Decision {
  memory: History;
  submit: number;
  cancel: string[];
  givesUp: boolean;
}

export const NO_MEMORY: History = { failures: 0, waited: [], idled: [], refused: [] };

export function endingOf(log: string): JobEnding {
  const events = eventsIn(log);
  if (
    events.includes('shard_finished') ||
    events.includes('shard_failed') ||
    log.includes('"checkpoint":true')
  )
    return 'worked';
  if (!hasJoined(log)) return 'absent';
  if (!events.includes('left')) return 'crashed';
  if (!events.some(isShardEvent)) return 'idle';
  return events.includes('out_of_time') ? 'overran' : 'worked';
}

export const isFailure = (ending: JobEnding): boolean => ending !== 'worked' && ending !== 'idle';

const isIdle = (job: Job): boolean => job.studies?.length === 0;

const find = (studies: readonly Demand[], { id, phase }: Demand): Demand | undefined =>
  studies.find((other) => other.id === id && other.phase === phase);

/** The coordinator fills a free slot at once, so what waits beside an idle agent is not for such agents. */
function refusedNow({ waited, idled, refused }: History, { studies, jobs }: Observation): Demand[] {
  const hasIdled = jobs.some((job) => isIdle(job) && idled.includes(job.id));
  return studies.flatMap((study) => {
    const isRunHere = jobs.some((job) => job.studies?.includes(study.id));
    if (study.waiting === 0) return [];
    if (hasIdled && find(waited, study)) return [study];
    const before = find(refused, study);
    // Its shards may have been bound to the device class of agents that have since left.
    const isDeserted = before && before.running > 0 && study.running === 0;
    return before && !isRunHere && !isDeserted ? [before] : [];
  });
}

export function decide(
  memory: History,
  look: Observation,
  { maxJobs, shardsPerJob }: { maxJobs: number; shardsPerJob: number },
): Decision {
  const { studies, jobs, endings } = look;
  // Where some jobs work, one bad node must not end it all.
  const failures = endings.includes('worked') ? 0 : memory.failures + endings.filter(isFailure).length;
  const isWorking = jobs.some((job) => job.studies?.length);
  const refused = refusedNow(memory, look);
  const waiting = studies
    .filter((study) => !find(refused, study))
    .reduce((sum, study) => sum + study.waiting, 0);

  const pending = jobs.filter((job) => job.state === 'pending');
  const starting = jobs.filter((job) => (job.state === 'running' && !job.hasJoined) || isIdle(job));
  const lacking = Math.ceil(waiting / shardsPerJob) - starting.length - pending.length;
  // After a failure, one job at a time finds out whether it was chance.
  const onTrial = failures > 0 ? 1 - starting.length - pending.length : Infinity;
  const hasFailed = failures >= limits.failedJobs;
  const submit = hasFailed ? 0 : Math.max(0, Math.min(lacking, maxJobs - jobs.length, onTrial));
  const surplus = Math.min(pending.length, Math.max(0, -lacking, jobs.length - maxJobs));
  return {
    memory: {
      failures,
      refused,
      waited: studies.filter((study) => study.waiting > 0),
      idled: jobs.filter(isIdle).map((job) => job.id),
    },
    submit,
    // The newest, which have the longest still to wait.
    cancel: pending.slice(pending.length - surplus).map((job) => job.id),
    givesUp: hasFailed && !isWorking,
  };
}
