// Writes a starter study for a script, which is read and never run.

import { realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { MiB } from '#shared/model/limits';
import { readTextFile } from '#shared/node/text-file';
import { codeOf, InputError, messageOf } from '#shared/util/errors';
import { type Draft, extensionOf, plainDraft, pythonDraft } from './draft.ts';
import { survey } from './folder.ts';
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

function draftOf(root: string, studyFile: string, script: string): Draft {
  const { code, baseline } = survey(root, studyFile, script);
  const git = baseline?.ref;
  const isPython = extensionOf(script) === '.py';
  const draft = isPython
    ? pythonDraft(script, readTextFile(join(root, script), MiB), git)
    : plainDraft(script, git);
  const before = isPython && baseline ? pythonDraft(script, baseline.script, git).entry : draft.entry;
  if (before.value !== draft.entry.value)
    draft.todo.push(
      `On ${git} the script seems to be run as "${before.value}". If so, give the baseline that ${before.key}.`,
    );
  if (!code)
    draft.todo.push('The folder has too many files to ship. List those that a run reads under code.');
  return { ...draft, git, code };
}

export function writeStarter(given: string, { out, force }: { out?: string; force?: boolean }): Starter {
  const script = findScript(given);
  const study = out ?? join(dirname(script), 'study.yaml');
  // This also keeps --force from replacing the script itself.
  if (!['.yaml', '.yml'].includes(extensionOf(study)))
    throw new InputError(`--out must name a .yaml file, such as study.yaml, and not "${study}".`);
  const path = pathFromStudy(study, script);
  const draft = draftOf(realFolderOf(study), basename(study), path);
  const text = renderStudy(draft);
  try {
    writeFileSync(study, text, { flag: force ? 'w' : 'wx' });
  } catch (error) {
    throw cannotWrite(study, error);
  }
  return { study, script, draft };
}
