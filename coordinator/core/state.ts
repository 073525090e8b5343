// All that the scheduler remembers. It holds only a window of each study's shards.

import type { Condition, Seat } from '#shared/devices';
import type { Metrics } from '#shared/metrics';
import type { Offer, Progress } from '#shared/protocol';
import type { Checkpoint, Shard } from '#shared/shard';
import type { Phase } from '#shared/study';
import type { Demand } from './venues.ts';

/** One try at a shard on one agent. Its id also names its result. */
export interface Attempt {
  id: string;
  key: string;
  studyId: string;
  agentId: string;
  deviceClass: string;
  seat: Seat;
}

export interface SavedCheckpoint {
  key: string;
  studyId: string;
  attemptId: string;
  checkpoint: Checkpoint;
}

export interface Lease {
  attempt: Attempt;
  startedAtMs: number;
  endsAtMs: number;
  progress?: Progress;
}

export interface KnownResult {
  attemptId: string;
  studyId: string;
  deviceClass: string;
  metrics: Metrics;
}

export interface Agent {
  id: string;
  offer: Offer;
  condition: Condition;
  /** The data sets that it has unpacked, by archive. */
  data: ReadonlySet<string>;
  /** Set while it is disconnected: when the pool forgets it. */
  goneAtMs?: number;
  draining: boolean;
}

/** One study's wish for one shard. Studies that want the same key share its attempts. */
export interface Task {
  shard: Shard;
  group: Group;
  /** Already counted towards the study's progress. */
  tallied: boolean;
  /** By device class, the attempt whose result came first. */
  results: Map<string, string>;
  /** The agent of each failed attempt. */
  failedOn: string[];
}

/** Tasks that count only once a single device class has results for all of them. */
export interface Group {
  study: OpenStudy;
  phase: Phase;
  tasks: Task[];
  /** As the study states it. */
  demand: Demand;
}

export interface Tally {
  done: number;
  cached: number;
}

export interface Work {
  task: Task;
  deviceClass: string;
  seat: Seat;
}

/** What a config needs besides its study's resources, as running out of memory has shown. */
export interface Appetite {
  wholeAgent?: boolean;
  wholeGpu?: boolean;
  outgrewMib?: number;
}

/** How a study was submitted. */
export interface Terms {
  /** Takes only the results of its own attempts. */
  fresh: boolean;
  priority: number;
  /** The submitter's token. Members get equal shares, however many studies each has. */
  member: string;
}

export interface OpenStudy extends Terms {
  id: string;
  paused: boolean;
  /** In the order that they should run. */
  groups: Set<Group>;
  tally: Tally;
  /** The number of its latest attempt. */
  served: number;
  /** Set for a while after a restart, when a device class that is absent may just not have reconnected yet. */
  agentsDueAtMs?: number;
  /** By agent, its failures since its last success in this study. */
  streaks: Map<string, { failures: number; forgottenAtMs: number }>;
  /** By system, how long its latest shards took. */
  durationsMs: Map<string, number[]>;
  /** Some shard of it has had a GPU, so a CPU is no stand-in for one that is busy. */
  hasUsedGpu?: boolean;
  /** By system and config. */
  appetites: Map<string, Appetite>;
}

/** Sets of values by key, with no empty sets left behind. */
export class Index<Item> {
  readonly #sets = new Map<string, Set<Item>>();

  add(key: string, item: Item): void {
    this.#sets.set(key, (this.#sets.get(key) ?? new Set<Item>()).add(item));
  }

  remove(key: string, item: Item): void {
    const set = this.#sets.get(key);
    if (set?.delete(item) && set.size === 0) this.#sets.delete(key);
  }

  /** A copy, which is safe to walk while the index changes. */
  get(key: string): Item[] {
    return [...(this.#sets.get(key) ?? [])];
  }

  count(key: string): number {
    return this.#sets.get(key)?.size ?? 0;
  }
}

export interface Settings {
  /** Differs at each start, and so keeps attempt ids unique. */
  readonly epoch: string;
  readonly leaseMs: number;
  readonly duplicatesStragglers: boolean;
}

export interface State extends Settings {
  attemptsStarted: number;
  readonly agents: Map<string, Agent>;
  /** By agent, the shards that it failed and others finished, since its last success. */
  readonly strikes: Map<string, number>;
  readonly quarantined: Map<string, { untilMs: number; instance: string | undefined }>;
  readonly studies: Map<string, OpenStudy>;
  readonly tasksByKey: Index<Task>;
  /** By shard key. */
  readonly checkpoints: Map<string, SavedCheckpoint>;
  readonly leases: Map<string, Lease>;
  readonly leasesByKey: Index<Lease>;
  readonly leasesByAgent: Index<Lease>;
  readonly leasesByStudy: Index<Lease>;
}

export function initialState({ epoch, leaseMs, duplicatesStragglers }: Settings): State {
  return {
    epoch,
    leaseMs,
    duplicatesStragglers,
    attemptsStarted: 0,
    strikes: new Map(),
    quarantined: new Map(),
    agents: new Map(),
    studies: new Map(),
    tasksByKey: new Index(),
    checkpoints: new Map(),
    leases: new Map(),
    leasesByKey: new Index(),
    leasesByAgent: new Index(),
    leasesByStudy: new Index(),
  };
}

export const taskIn = (state: State, studyId: string, key: string): Task | undefined =>
  state.tasksByKey.get(key).find(({ group }) => group.study.id === studyId);

/** An attempt may outlive the study that started it, for another that wants the same shard. */
export const taskServedBy = (state: State, { studyId, key }: Attempt): Task | undefined =>
  taskIn(state, studyId, key) ?? state.tasksByKey.get(key)[0];
