// What the command asks of a host, and what it answers. Both sides are always of one build.

export interface Platform {
  os: string;
  cpu: string;
  libc?: 'gnu' | 'musl';
}

export interface StartRequest {
  type: 'start';
  version: string;
  build: string;
  url: string;
  flags: string[];
  graceMs: number;
  /** The host's last flags and grace stand in for these, if it has any. */
  keepsFlags: boolean;
}

export type HostRequest = { type: 'look' } | { type: 'stop' } | StartRequest;

export interface DeployedAgent {
  pid: number;
  version: string;
  build: string;
  flags: string[];
  joined: boolean;
}

export interface HostAnswer {
  /** The same under every name of one account on one machine. */
  machine: string;
  platform: Platform;
  folder: string;
  builds: string[];
  agent?: DeployedAgent;
  /** The end of the log, if that may explain why no agent is in the pool. */
  log?: string;
  did?: 'started' | 'upgraded' | 'unchanged' | 'stopped';
  problem?: string;
  cannotReachPool?: boolean;
}

/** Starts the answer's line, since a login script may print anything before it. */
export const ANSWER_MARK = 'pairgrid-answer ';

/** The exit status of the check of a copy, where only the pool is at fault. */
export const POOL_UNREACHABLE = 3;
