// Checks that what a system's keys name is among its own files.
import { existsSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import { type Code, staysInside } from '#shared/model/code';
import type { CodeList } from '../snapshot/code-list.ts';
import type { Version } from '../snapshot/freeze.ts';
import { isWithin } from '../snapshot/paths.ts';
import { entryPath, notInFolder } from './entry-points.ts';
import type { Path } from './layer.ts';
import type { StudySource } from './source.ts';

export type ProjectCode = Exclude<Code, { kind: 'builtin' }>;

/** One system's files. */
export interface Shipment {
  source: StudySource;
  root: string;
  /** As the study file has it. */
  system: string;
  version: Pick<Version, 'entries' | 'has' | 'source'>;
  data: readonly string[];
  list?: CodeList;
}

const SCRIPT = /^[^{=\s-][^{=]*\.(py|sh|bash|r|jl|[cm]?[jt]s)$/i;

export const isShipped = ({ version, data }: Shipment, path: string): boolean =>
  data.some((outer) => isWithin(outer, path)) || version.entries.some((entry) => entry.path === path);

const isUnlisted = (shipment: Shipment, path: string): boolean =>
  shipment.list?.lists(path) === false && shipment.version.has(path) && !isShipped(shipment, path);

function requireShipped(shipment: Shipment, key: Path, file: string): void {
  if (isShipped(shipment, file)) return;
  const { source, root, version, list } = shipment;
  const { ref } = version.source;
  if (!version.has(file)) {
    source.fail(
      key,
      ref === undefined
        ? notInFolder(file, root)
        : `names ${file}, which ${ref} does not have. Commit it there, or give ${shipment.system} its own "${String(key.at(-1))}".`,
    );
  }
  if (list && !list.lists(file))
    source.fail(['code'], `leaves out ${file}, which "${key.join('.')}" needs. Add it to the list.`);
  source.fail(
    key,
    `names ${file}, which the snapshot leaves out. Take it out of .gitignore or .pairgridignore, or list it under "data".`,
  );
}

/** The file that a command runs, as far as its words show. `isCertain` if nothing else can be meant. */
function scriptOf(
  { version }: Shipment,
  words: readonly string[],
  cwd: string,
): { file: string; isCertain: boolean } | undefined {
  const [program = '', first = ''] = words;
  if (/^python[\d.]*$/.test(program) && /^[^{]*\.py$/.test(first))
    return isAbsolute(first) ? undefined : { file: posix.join(cwd, first), isCertain: true };
  const module = words.includes('-m') ? words[words.indexOf('-m') + 1]?.replaceAll('.', '/') : undefined;
  const candidates = [
    ...(program.startsWith('./') ? [program] : []),
    ...(module ? [`${module}.py`, `${module}/__main__.py`, `src/${module}.py`] : []),
    ...words.filter((word) => SCRIPT.test(word) && !isAbsolute(word)).slice(0, 1),
  ].map((word) => posix.join(cwd, word));
  const file =
    candidates.find(version.has) ??
    candidates.find((each) => words.some((word) => posix.join(cwd, word) === each));
  return file === undefined ? undefined : { file, isCertain: false };
}

function checkCommand(
  shipment: Shipment,
  key: Path,
  words: readonly string[],
  cwd: string,
  mayBeMade: boolean,
): void {
  const { source, version, list } = shipment;
  const script = scriptOf(shipment, words, cwd);
  if (!script) return;
  const { file, isCertain } = script;
  if (file.startsWith('..')) {
    if (isCertain)
      source.fail(
        key,
        `runs ${file}, which is outside the study's folder. Put the study file beside or above the script.`,
      );
    return;
  }
  const isLeftOff = list !== undefined && version.has(file) && !list.lists(file);
  // A script that is new in the working tree is the usual slip with a commit.
  const isNew = version.source.ref !== undefined && existsSync(join(shipment.root, file));
  if (isLeftOff || (!mayBeMade && (isCertain || isNew))) requireShipped(shipment, key, file);
}

export function checkShipped(shipment: Shipment, code: ProjectCode): void {
  const { source, system, version } = shipment;
  const { cwd = '', setup } = code.project;
  if (code.kind !== 'command') requireShipped(shipment, entryPath(source, system, code.kind), code.file);
  if (cwd && !shipment.data.some((path) => isWithin(path, cwd) || isWithin(cwd, path))) {
    const isFolder = version.entries.some((entry) => entry.isFolder && entry.path === cwd);
    if (!isFolder && (!setup || isShipped(shipment, cwd)))
      source.fail(
        source.keyOf(system, 'cwd').path,
        `names ${cwd}, which is no folder of the files shipped from ${version.source.ref ?? 'the working tree'}. Name one that holds code, from the study file's folder.`,
      );
  }
  // A setup may yet make the script.
  if (code.kind === 'command')
    checkCommand(shipment, entryPath(source, system, 'command'), code.words, cwd, setup !== undefined);
  if (setup) checkCommand(shipment, source.keyOf(system, 'setup').path, setup, cwd, false);
}

const pathsIn = (words: readonly string[], cwd = ''): string[] =>
  words
    .map((word) => word.replace(/^-[\w-]+=/, ''))
    .filter((word) => word && !isAbsolute(word))
    .map((word) => posix.join(cwd, word, '.'))
    .filter(staysInside);

/** The files that an entry point names. A command's are a guess, from those of its words that are shipped. */
export const sourceFiles = ({ version }: Shipment, code: ProjectCode): string[] =>
  code.kind === 'command'
    ? pathsIn(code.words, code.project.cwd).filter((path) =>
        version.entries.some((entry) => entry.path === path && !entry.isFolder),
      )
    : [code.file];

/** They may be outputs, so they are no reason to refuse. */
export function unlistedArguments(shipment: Shipment, code: ProjectCode): string[] {
  const words = [
    ...(code.kind === 'command' ? code.words.slice(1) : []),
    ...(code.project.setup?.slice(1) ?? []),
  ];
  return pathsIn(words, code.project.cwd).filter((path) => isUnlisted(shipment, path));
}
