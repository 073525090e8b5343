// The flags of `agent`, checked: its own, and those that `deploy` passes on to agents elsewhere.
import type { Command } from 'commander';
import type { Lifetime } from '#agent/lifetime';
import { parseHours } from '#agent/machine';
import { limits, MiB } from '#shared/model/limits';
import { readTextFile } from '#shared/node/text-file';
import { InputError } from '#shared/util/errors';
import { parseDeadline } from './deadline.ts';
import { type Lending, type LendingFlags, readLending } from './lending.ts';
import { readPassedFlags } from './passed-flags.ts';
import { durationFlagMs } from './usage.ts';

export interface AgentFlags extends LendingFlags {
  name?: string;
  builtinOnly?: boolean;
  hours?: string;
  onBattery?: boolean;
  serve: boolean;
  servePort?: number;
  url?: string;
  urlFile?: string;
  idleExit?: string;
  deadline?: string;
}

interface AgentSettings {
  lending: Lending;
  hours?: ReturnType<typeof parseHours>;
  lifetime: Lifetime;
}

export function readAgentFlags(flags: AgentFlags): AgentSettings {
  const { name, hours, idleExit, deadline } = flags;
  if (name === '' || (name?.length ?? 0) > limits.nameLength) {
    throw new InputError(`--name needs 1 to ${limits.nameLength} characters.`);
  }
  if (!flags.serve && flags.servePort !== undefined)
    throw new InputError('--serve-port has no effect with --no-serve. Keep one.');
  const lending = readLending(flags);
  return {
    lending,
    hours: hours === undefined ? undefined : parseHours(hours),
    lifetime: {
      graceMs: lending.graceMs,
      idleExitMs: idleExit === undefined ? undefined : durationFlagMs('--idle-exit', idleExit),
      deadlineMs: deadline === undefined ? undefined : parseDeadline(deadline, new Date()),
    },
  };
}

export function readUrlFile(file: string, url: string | undefined): string {
  if (url !== undefined)
    throw new InputError('--url-file and a URL both name the pool. Give only one of them.');
  return readTextFile(file, MiB);
}

/** Refuses here what `agent` would refuse on every host, or in every job. */
export function checkPassedFlags(deploy: Command, words: string[]): AgentFlags {
  const { values: flags, invite } = readPassedFlags<AgentFlags>(deploy, 'agent', words);
  if (invite !== undefined || flags.urlFile !== undefined)
    throw new InputError(
      'Only flags of "pairgrid agent" may follow "--", and no invite. Put the rest before it, and an invite in PAIRGRID_URL.',
    );
  readAgentFlags(flags);
  return flags;
}

/** What followed `--`, as typed and as `agent` reads it. */
export interface Passed {
  /** Whether there was a `--` at all. */
  isGiven: boolean;
  words: string[];
  flags: AgentFlags;
}
