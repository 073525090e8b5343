import { availableParallelism } from 'node:os';
import { startAgent } from '#agent/agent';
import { parseHours } from '#agent/core/hours';
import { type Survey, surveyHardware } from '#agent/io/machine/hardware';
import { findPython } from '#agent/io/python';
import { InputError } from '#shared/errors';
import { limits } from '#shared/limits';
import { createLog, type Logger } from '#shared/node/log';
import { findPool } from '../client/find-pool.ts';
import { agentsFolder, cacheFolder, pauseFile } from '../client/folders.ts';
import {
  type Lending,
  type LendingFlags,
  lowerPriority,
  machineOf,
  readLending,
  termsOf,
} from './lending.ts';
import { onEndSignal } from './signals.ts';

export interface AgentFlags extends LendingFlags {
  name?: string;
  builtinOnly?: boolean;
  hours?: string;
  onBattery?: boolean;
  serve: boolean;
  servePort?: number;
}

/** No problem stops the agent, which still has the rest of the machine to lend. */
function logSurvey(log: Logger, { hardware, problems: { advice, ...faults } }: Survey): void {
  for (const fault of Object.values(faults).flat()) log.error(fault);
  for (const hint of advice) log.info(hint);
  for (const { id, name, backend } of hardware.gpus)
    log.info({ gpu: id, model: name, tracks: backend?.label ?? 'none' }, 'lending a GPU');
  log.info({ tracks: hardware.cpuBackend?.label ?? 'none' }, 'lending the CPU');
}

/** The flags that need no look at the machine, checked. `deploy` asks too, before it writes them down. */
export function readAgentFlags(flags: AgentFlags): {
  lending: Lending;
  hours?: ReturnType<typeof parseHours>;
} {
  const { name } = flags;
  if (name === '' || (name?.length ?? 0) > limits.nameLength) {
    throw new InputError(`--name needs 1 to ${limits.nameLength} characters.`);
  }
  const lending = readLending(flags);
  const hours = flags.hours === undefined ? undefined : parseHours(flags.hours);
  return { lending, hours };
}

export async function agent(url: string | undefined, flags: AgentFlags): Promise<void> {
  const { name, builtinOnly } = flags;
  const { lending, hours } = readAgentFlags(flags);
  // Takes an invite given as an argument out of `ps`.
  process.title = 'pairgrid agent';
  const log = createLog();
  const invite = findPool(url);
  lowerPriority(flags.nice);
  const [python, survey] = await Promise.all([findPython(flags.python), surveyHardware(flags)]);
  logSurvey(log, survey);
  const terms = termsOf(lending, availableParallelism(), survey.hardware.gpus.length);
  const { stopped, drain, stop } = startAgent({
    invite,
    folder: agentsFolder(invite),
    cacheFolder: cacheFolder(),
    cacheBytes: lending.cacheBytes,
    dedicated: lending.dedicated,
    servePort: flags.serve ? (flags.servePort ?? 0) : undefined,
    terms,
    machine: { ...machineOf(lending, survey.hardware, python, terms.slots), builtinOnly },
    wishes: { pauseFile: pauseFile(), hours, worksOnBattery: flags.onBattery },
    name,
    log,
  });
  let draining = false;
  onEndSignal((signal) => {
    if (signal !== 'SIGINT' || draining) return stop();
    draining = true;
    log.info('finishing the running shards; Ctrl-C again gives them back');
    drain();
  });
  await stopped;
  log.info('left the pool');
}
