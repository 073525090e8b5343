// What a starter study takes from its folder: the files to ship, and the branch to compare them with.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MiB } from '#shared/model/limits';
import { InputError } from '#shared/util/errors';
import { editedPaths, untrackedPaths } from '../snapshot/changes.ts';
import { CodeList } from '../snapshot/code-list.ts';
import { askGit } from '../snapshot/git.ts';
import { isWithin } from '../snapshot/paths.ts';
import { defaultBranch, findRepository } from '../snapshot/repository.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { isStudyFile } from '../study-file/recognise.ts';
import { type NeededFiles, neededFiles } from './needed-files.ts';
import type { Surroundings } from './program.ts';

export interface Survey {
  /** Undefined where the folder is too large to look through. */
  code?: NeededFiles;
  /** Ignored files to ship, and others that the code may read. */
  data: { paths: string[]; others: string[] };
  /** The default branch, if the working tree's code differs from it, and the script as it is there. */
  baseline?: { ref: string; script: string };
}

/** Any more is for the user to choose. */
const MOST_DATA_BYTES = 1024 * MiB;
const DATA_FOLDER = /(^|\/)data(sets?)?\//i;

/** Nothing for a large or binary file. */
export function readSmallText(file: string): string {
  const text = statSync(file).size > MiB ? '' : readFileSync(file, 'utf8');
  return text.includes('\0') ? '' : text;
}

/** `script` is relative to `root`. */
export function surroundingsOf(root: string, script: string): Surroundings {
  function found(path: string, kind: 'isFile' | 'isDirectory'): string | undefined {
    const full = join(root, dirname(script), path);
    return isWithin(root, full) && existsSync(full) && statSync(full)[kind]() ? full : undefined;
  }
  return {
    read(path) {
      const file = found(path, 'isFile');
      return file && readSmallText(file);
    },
    list(path) {
      const folder = found(path, 'isDirectory');
      return folder ? readdirSync(folder).sort() : [];
    },
  };
}

function shippable(root: string, studyFile: string): { files?: string[]; ignored: string[] } {
  try {
    const { entries, leftOut, logs, outsideLinks } = takeSnapshot(root, {
      excluded: [studyFile],
      isStudyFile,
    });
    const noted = new Set([...logs, ...outsideLinks]);
    return {
      files: entries.filter(({ isFolder }) => !isFolder).map(({ path }) => path),
      ignored: leftOut.filter((path) => !noted.has(path)),
    };
  } catch (error) {
    if (error instanceof InputError) return { ignored: [] };
    throw error;
  }
}

/** Outside a data folder a file may be an old output, such as a checkpoint that every run would resume from. */
function dataOf(root: string, ignored: NeededFiles['ignored']): Survey['data'] {
  const files = ignored
    .filter(({ path, isNamed }) => isNamed && DATA_FOLDER.test(path))
    .map(({ path }) => ({ path, info: statSync(join(root, path)) }))
    .filter(({ info }) => info.isFile());
  const bytes = files.reduce((sum, { info }) => sum + info.size, 0);
  const paths = bytes > MOST_DATA_BYTES ? [] : files.map(({ path }) => path);
  return { paths, others: ignored.map(({ path }) => path).filter((path) => !paths.includes(path)) };
}

function baselineOf(root: string, script: string, isCode: (path: string) => boolean): Survey['baseline'] {
  const ref = findRepository(root) && defaultBranch(root);
  const text = ref && askGit(root, ['cat-file', 'blob', `${ref}:./${script}`]);
  if (!ref || text === undefined) return undefined;
  return [...editedPaths(root, [ref]), ...untrackedPaths(root)].some(isCode)
    ? { ref, script: text }
    : undefined;
}

/** `script` is relative to `root`. */
export function survey(root: string, studyFile: string, script: string): Survey {
  const { files, ignored } = shippable(root, studyFile);
  const code = files && neededFiles(script, files, (path) => readSmallText(join(root, path)), ignored);
  const list = new CodeList(code?.patterns ?? [script]);
  const isCode = (path: string): boolean =>
    list.lists(path) || (files ?? []).some((file) => file.startsWith(`${path}/`) && list.lists(file));
  return { code, data: dataOf(root, code?.ignored ?? []), baseline: baselineOf(root, script, isCode) };
}
