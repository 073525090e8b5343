// Finds the folder that a study's results would go to, even if the study cannot be read.
import { readFileSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { parseDocument } from 'yaml';
import { defaultOutFolder } from '#shared/node/folders';
import { builtinTrackNames } from '#shared/node/installation';

function writtenName(file: string): unknown {
  // It gives what it could parse, whatever the errors.
  return /\.[cm]?[jt]s$/i.test(file) ? undefined : parseDocument(readFileSync(file, 'utf8')).get('name');
}

/** Undefined where there is no such study. */
export function likelyOutFolder(
  argument: string,
  flags: { set?: string[]; null?: boolean },
): string | undefined {
  try {
    const written = builtinTrackNames().includes(argument) ? undefined : writtenName(argument);
    const set = flags.set?.findLast((assignment) => assignment.startsWith('name='))?.slice('name='.length);
    const name = set ?? written ?? basename(argument, extname(argument));
    return defaultOutFolder(`${name}${flags.null ? '-null' : ''}`);
  } catch {
    return undefined;
  }
}
