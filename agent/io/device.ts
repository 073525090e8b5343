// What this machine offers.

import { cpus } from 'node:os';
import { randomId } from '#shared/ids';
import { builtinTrackNames, kitDigest, VERSION, versionOf } from '#shared/node/installation';
import type { Offer } from '#shared/protocol';
import type { Machine } from './environment.ts';

export function describeOffer(name: string, slots: number, { python, builtinOnly }: Machine): Offer {
  const processor = cpus()[0]?.model.replace(/\s+/g, ' ').trim() || process.arch;
  const wasm = `${processor} / tfjs-wasm ${versionOf('@tensorflow/tfjs-backend-wasm')}`;
  // One class for both, because a study may hold a command against a Python function.
  const native = `${processor} / ${python ? `Python ${python.version}` : process.platform}`;
  const usersCode = { track: wasm, command: native, ...(python && { python: native }) };
  const deviceClasses = { builtin: wasm, ...(!builtinOnly && usersCode) };
  const digests = [kitDigest(), ...builtinTrackNames().map(kitDigest)];
  return { name, slots, version: VERSION, instance: randomId(), deviceClasses, digests };
}
