// Run from a host's new copy, with its flags and an invite on stdin, before the old agent is stopped: could an agent work here?

import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { findPython } from '#agent/machine';
import { UnreachableError } from '#shared/node/dial';
import { requestJson } from '#shared/node/request';
import { messageOf } from '#shared/util/errors';
import { parseInvite } from '#shared/wire/invite';
import { POOL_UNREACHABLE } from './messages.ts';

try {
  await Promise.all([
    import('#agent/agent'),
    import('esbuild').then((esbuild) => esbuild.transform('')),
  ]).catch((error) => {
    throw new Error(
      `pairgrid does not load there (${messageOf(error).split('\n')[0]}). Check that libsql and esbuild support its system, and that programs may run from its home.`,
    );
  });
  const { python } = parseArgs({ options: { python: { type: 'string' } }, strict: false }).values;
  if (typeof python === 'string') await findPython(python);
  await requestJson(parseInvite(await text(process.stdin)), 'GET', '/whoami');
} catch (error) {
  process.stdout.write(messageOf(error));
  process.exitCode = error instanceof UnreachableError ? POOL_UNREACHABLE : 1;
}
