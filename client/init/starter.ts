// Writes a starter study for a script, which is read and never run.

import { realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, posix, relative, sep } from 'node:path';
import { MiB } from '#shared/model/limits';
import { readTextFile } from '#shared/node/text-file';
import { codeOf, InputError, messageOf } from '#shared/util/errors';
import { clip } from '#shared/util/text';
import { isWithin } from '../snapshot/paths.ts';
import { plainDraft, pythonDraft } from './draft.ts';
import type { Draft } from './draft-parts.ts';
import { surroundingsOf, survey } from './folder.ts';
import { extensionOf, isTrack } from './languages.ts';
import { placeFor } from './place.ts';
import { renderStudy } from './render.ts';
import { findScript } from './script.ts';

export interface Starter {
  study: string;
  script: string;
  draft: Draft;
}

function cannotWrite(study: string, error: unknown): InputError {
  const causes: Record<string, string> = {
    EEXIST: 'it exists. Add --force to replace it, or choose another file with --out',
    ENOENT: 'its folder does not exist. Choose another file with --out',
  };
  const cause = causes[codeOf(error) ?? ''] ?? `${messageOf(error)}. Choose another file with --out`;
  return new InputError(`Cannot write ${study}: ${cause}.`);
}

function realFolderOf(study: string): string {
  try {
    return realpathSync(dirname(study));
  } catch (error) {
    throw cannotWrite(study, error);
  }
}

/** Only the study's folder is shipped to agents, so the script must be inside it. */
function pathFromStudy(study: string, script: string): string {
  const path = relative(realFolderOf(study), join(realpathSync(dirname(script)), basename(script)));
  const parts = path.split(sep);
  if (parts[0] !== '..' && !isAbsolute(path)) return parts.join('/');
  throw new InputError(
    `The folder of ${study} does not contain ${script}. Put the study beside the script, or in a folder above it.`,
  );
}

function draftOf(root: string, studyFile: string, script: string, runsBeside: boolean): Draft {
  const { code, data, baseline } = survey(root, studyFile, script);
  const cwd = runsBeside && !isTrack(script) ? posix.dirname(script) : undefined;
  const name = cwd ? posix.basename(script) : script;
  const git = baseline?.ref;
  const isPython = extensionOf(script) === '.py';
  const around = surroundingsOf(root, script);
  const draft = isPython
    ? pythonDraft(name, readTextFile(join(root, script), MiB), git, around)
    : plainDraft(name, git);
  const before = isPython && baseline ? pythonDraft(name, baseline.script, git, around).entry : draft.entry;
  if (before.value !== draft.entry.value)
    draft.todo.push(
      `On ${git} the script seems to be run as "${before.value}". If so, give the baseline that ${before.key}.`,
    );
  if (!code)
    draft.todo.push('The folder has too many files to ship. List those that a run reads under code.');
  if (data.others.length > 0)
    draft.todo.push(
      `The code may read these, which git ignores and code cannot ship: ${clip(data.others.join(', '), 300)}. List any that it reads under data, or under inputs if it is large.`,
    );
  return { ...draft, cwd, git, code, data: data.paths };
}

export function writeStarter(given: string, { out, force }: { out?: string; force?: boolean }): Starter {
  const script = findScript(given);
  const folder = realpathSync(dirname(script));
  const current = realpathSync('.');
  const { root, runsBeside } = placeFor(join(folder, basename(script)), current);
  const study = out ?? join(root === folder ? dirname(script) : relative(current, root), 'study.yaml');
  // This also keeps --force from replacing the script itself.
  if (!['.yaml', '.yml'].includes(extensionOf(study)))
    throw new InputError(`--out must name a .yaml file, such as study.yaml, and not "${study}".`);
  const path = pathFromStudy(study, script);
  const chosen = realFolderOf(study);
  const draft = draftOf(chosen, basename(study), path, runsBeside && chosen !== folder);
  if (!isWithin(chosen, root))
    draft.todo.push(
      `The script seems to need files from ${relative(chosen, root)}, which are not shipped. If so, put the study there.`,
    );
  const text = renderStudy(draft);
  try {
    writeFileSync(study, text, { flag: force ? 'w' : 'wx' });
  } catch (error) {
    throw cannotWrite(study, error);
  }
  return { study, script, draft };
}
