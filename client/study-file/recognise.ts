import type { Stats } from 'node:fs';
import { parse } from 'yaml';
import { limits } from '#shared/model/limits';
import { readTextFile } from '#shared/node/text-file';
import { isMapping } from './layer.ts';
import { commonKeysSchema, knownKeys } from './schema.ts';
import { foldKey, withPlainSpaces } from './spelling.ts';

/** Editing one study must not make its neighbours run again. */
export function isStudyFile(path: string, info: Stats): boolean {
  if (!info.isFile() || !/\.(ya?ml|json)$/i.test(path) || info.size > limits.studyFileBytes) return false;
  try {
    const text = readTextFile(path, limits.studyFileBytes);
    const content =
      /\b(command|python|track)"?\s*:/i.test(text) && parse(withPlainSpaces(text), { logLevel: 'silent' });
    const keys = isMapping(content) ? Object.keys(content).map(foldKey) : [];
    return (
      keys.some((key) => key === 'metric' || key === 'track') &&
      keys.every((key) => knownKeys.study.includes(key)) &&
      commonKeysSchema.safeParse(
        Object.fromEntries(Object.entries(content).filter(([, value]) => value !== null)),
      ).success
    );
  } catch {
    return false;
  }
}
