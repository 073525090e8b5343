// The runner for each kind of code.
import type { Code } from '#shared/code';
import { builtFile } from '#shared/node/installation';
import { launchOf, type Machine } from '../io/environment.ts';
import type { Processes } from '../io/processes.ts';
import { PYTHON_WORKER } from '../io/python.ts';
import type { WorkingFolder } from '../io/working-folder.ts';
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

/** Only a built-in track has no `folder`. */
export function startRunner(
  code: Code,
  folder: WorkingFolder | undefined,
  processes: Processes,
  machine: Machine,
): Runner {
  if (code.kind !== 'command') {
    const launch = launchOf(machine, warmWords(code), folder?.path, { PAIRGRID_OUTPUT: folder?.output });
    return new WarmRunner(processes, launch, code.reading);
  }
  if (!folder) throw new Error('A command needs a working folder.');
  return new CommandRunner({ processes, machine, folder, words: code.words, reading: code.reading });
}
