// What this machine offers.
import { cpus } from 'node:os';
import { builtinDigest, VERSION, versionOf } from '#shared/node/installation';
import type { Offer } from '#shared/protocol';

export function describeOffer(name: string, slots: number): Offer {
  const processor = cpus()[0]?.model.replace(/\s+/g, ' ').trim() || process.arch;
  const wasm = `${processor} / tfjs-wasm ${versionOf('@tensorflow/tfjs-backend-wasm')}`;
  return { name, slots, version: VERSION, deviceClasses: { builtin: wasm }, builtinDigest: builtinDigest() };
}
