// The runner for each kind of code.
import type { Code } from '#shared/model/code';
import { builtFile } from '#shared/node/installation';
import { RunFailure } from '../core/run-failure.ts';
import type { WorkingFolder } from '../io/files/working-folder.ts';
import { launchOf } from '../io/launch.ts';
import type { Machine } from '../io/machine/machine.ts';
import { PYTHON_WORKER } from '../io/machine/python.ts';
import type { Processes } from '../io/processes.ts';
import { CommandRunner } from './command-runner.ts';
import type { Runner } from './runner.ts';
import { WarmRunner } from './warm-runner.ts';

function warmWords(code: Exclude<Code, { kind: 'command' }>): string[] {
  if (code.kind === 'python') return ['python', PYTHON_WORKER, code.file, code.function];
  return [
    process.execPath,
    builtFile('agent/runners/tfjs/main.js'),
    code.kind,
    code.kind === 'track' ? code.file : code.track,
    code.digest,
  ];
}

function backendVariables(machine: Machine, gpus: readonly string[]): Record<string, string> {
  const backend =
    gpus.length > 0 ? machine.gpus.find(({ id }) => id === gpus[0])?.backend : machine.cpuBackend;
  if (backend) return backend.variables;
  throw new RunFailure('error', 'This agent has no backend for that device.');
}

/** The folders and cards that a runner is given. */
export interface RunnerPlace {
  folder: WorkingFolder | undefined;
  checkpoint: { path: string };
  gpus: readonly string[];
}

export function startRunner(
  code: Code,
  { folder, checkpoint, gpus }: RunnerPlace,
  processes: Processes,
  machine: Machine,
): Runner {
  // The offer already says so, but this must hold whatever a coordinator sends.
  if (!gpus.every((id) => machine.gpus.some((gpu) => gpu.id === id)))
    throw new RunFailure('error', 'This agent does not lend that GPU.');
  const variables = {
    ...('digest' in code && backendVariables(machine, gpus)),
    PAIRGRID_OUTPUT: folder?.output,
    PAIRGRID_CHECKPOINT: checkpoint.path,
  };
  if (code.kind !== 'command') {
    const launch = launchOf(machine, warmWords(code), { cwd: folder?.path, gpus, variables });
    return new WarmRunner(processes, launch, code.reading);
  }
  if (!folder) throw new Error('A command needs a working folder.');
  return new CommandRunner({
    processes,
    machine,
    folder,
    gpus,
    variables,
    words: code.words,
    reading: code.reading,
  });
}
