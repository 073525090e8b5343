#!/usr/bin/env node
// The pairgrid command: runs the program, and turns what it throws into a message and an exit status.
import { CommanderError } from 'commander';
import { codeOf, InputError } from '#shared/util/errors';
import { jsonText, printable } from '#shared/util/text';
import { asksForJson, EXIT_STATUS, failureOf } from './failure.ts';
import { buildProgram } from './program.ts';

/** Stdout takes one document. A check that has printed its findings, and then fails, adds no second. */
let owesDocument = asksForJson(process.argv.slice(2));
if (owesDocument) {
  process.stdout.write = new Proxy(process.stdout.write, {
    apply(write, stream, words) {
      owesDocument = false;
      return Reflect.apply(write, stream, words);
    },
  });
}

function exitStatusOf(error: unknown): number {
  // Commander has already printed the help or the version.
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  const isHelp = error instanceof CommanderError;
  const failure = failureOf(isHelp ? new InputError('Name a command. "pairgrid --help" lists them.') : error);
  if (!isHelp) process.stderr.write(`pairgrid: ${printable(failure.message)}\n`);
  if (owesDocument) process.stdout.write(jsonText({ error: failure }));
  return EXIT_STATUS[failure.kind];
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
