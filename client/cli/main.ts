#!/usr/bin/env node
// The pairgrid command: runs the program, and turns what it throws into a message and an exit status.
import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { codeOf, InputError, InterruptedError, OperationError } from '#shared/util/errors';
import { printable } from '#shared/util/text';
import { buildProgram } from './program.ts';

function exitStatusOf(error: unknown): number {
  // Commander has already printed the help or the version.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const expected =
    error instanceof InputError || error instanceof OperationError || error instanceof InterruptedError;
  process.stderr.write(`pairgrid: ${printable(expected ? error.message : inspect(error))}\n`);
  if (error instanceof InterruptedError) return 130;
  return error instanceof InputError ? 2 : 1;
}

// A reader such as `head` may leave early, and a terminal may close.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!['EPIPE', 'EIO'].includes(codeOf(error) ?? '')) throw error;
  });
}

try {
  await buildProgram().parseAsync();
} catch (error) {
  process.exitCode = exitStatusOf(error);
}
