// What the coordinator's HTTP API takes and returns.

import type { Warning } from './report.ts';
import type { Outputs } from './shard.ts';
import type { Phase } from './study.ts';
import type { Value } from './study-keys.ts';

export const API_PATH = '/api/v1';

export const invitedRoles = ['agent', 'member', 'viewer'] as const;
export type InvitedRole = (typeof invitedRoles)[number];
export type Role = InvitedRole | 'owner';

export type StudyState = 'running' | 'finished' | 'failed' | 'cancelled';

/** The shard that failed a study, and how. */
export interface StudyFailure {
  system: string;
  config: Record<string, Value>;
  seed: number;
  agent: string;
  attempts: number;
  reason: string;
  message: string;
  /** The likely fix, where the study's own files point to one. */
  advice?: string;
}

export interface StudyStatus {
  id: string;
  name: string;
  state: StudyState;
  /** Null once the study has ended. */
  phase: Phase | null;
  submitted_at: string;
  shards: {
    total: number;
    done: number;
    /** Of those done, the ones that another study ran. */
    cached: number;
    running: number;
    /** The running shards' finished fractions, added up. */
    partial: number;
  };
  /** Why nothing runs, if nothing can. */
  waiting_for: string | null;
  failure: StudyFailure | null;
}

export interface RunningShard {
  study: string;
  system: string;
  config: Record<string, Value>;
  seed: number;
  step: number | null;
  metrics: Record<string, number | null>;
}

export interface AgentStatus {
  id: string;
  name: string;
  version: string;
  state: 'ready' | 'draining' | 'away';
  slots: number;
  device_classes: string[];
  running: RunningShard[];
}

export interface PoolStatus {
  version: string;
  address: string;
  agents: AgentStatus[];
  studies: StudyStatus[];
}

export interface Submitted {
  id: string;
  warnings: Warning[];
}

/** One line of a study's outputs: what a counted run left besides its metrics. */
export interface RunOutputs extends Outputs {
  system: string;
  config: Record<string, Value>;
  seed: number;
  curves: Record<string, [step: number, value: number | null][]>;
}
