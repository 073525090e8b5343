// Turns a STUDY argument and its --set flags into a study that can be submitted.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import type { Code, Project } from '#shared/model/code';
import { limits } from '#shared/model/limits';
import { type Study, studySchema } from '#shared/model/study';
import { pairgridHome } from '#shared/node/home';
import { builtinTrackNames, kitDigest, VERSION } from '#shared/node/installation';
import { readTextFile } from '#shared/node/text-file';
import { checkSize, largestSize } from '#shared/plan/plan';
import { InputError } from '#shared/util/errors';
import { didYouMean } from '#shared/util/suggest';
import { clip, count, formatBytes, shellLine } from '#shared/util/text';
import type { Archive, Frozen } from '../snapshot/freeze.ts';
import { type Design, designOf } from './design.ts';
import { dataPaths, type EntryPoint, entryPointOf, wordsOf } from './entry-points.ts';
import { fileLayer, type Layer, setLayer, trackLayer } from './layer.ts';
import { readingOf } from './reading-rules.ts';
import { isStudyFile } from './recognise.ts';
import { StudySource } from './source.ts';
import {
  type ChosenTrack,
  checkAgainstBuiltin,
  checkAgainstTrack,
  chooseTrack,
  TRACK_FILE,
} from './track-defaults.ts';

export interface LoadedStudy {
  study: Study;
  /** The study file's real path, or the built-in track's name. */
  origin: string;
  /** The folder that the study's paths are relative to. */
  root: string;
  /** All that has to be uploaded. None for a built-in track, which every agent has. */
  archives: Pick<Archive, 'id' | 'read'>[];
  /** The baseline's comes first. */
  snapshots: { id: string; systems: string[]; files: string[] }[];
  /** What is shipped and what is left out, to print before a run. */
  notes: string[];
}

interface Argument {
  layer: Layer;
  origin: string;
  /** The folder that the study's paths are relative to. */
  root: string;
  /** The name of the YAML or JSON file, if there is one. */
  file?: string;
}

const MOST_LEFT_OUT = 200;

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

function unknownStudy(argument: string): InputError {
  const folder = isFolder(argument) ? argument : dirname(argument);
  const nearby = isFolder(folder)
    ? readdirSync(folder).filter((file) => /\.(ya?ml|json|ts)$/i.test(file))
    : [];
  const names =
    extname(argument) || isFolder(argument) ? nearby.map((file) => join(folder, file)) : builtinTrackNames();
  const hint = didYouMean(argument, names) || 'Check the path.';
  return new InputError(`"${argument}" is neither a study file nor a built-in track. ${hint}`);
}

function readArgument(argument: string): Argument {
  if (builtinTrackNames().includes(argument)) {
    return { layer: trackLayer(argument, { track: argument }), origin: argument, root: process.cwd() };
  }
  if (!existsSync(argument) || isFolder(argument)) throw unknownStudy(argument);
  if (/\.(py|sh|r|jl)$/i.test(argument)) {
    throw new InputError(
      `${argument} is a script, and not a study. Write a study for it with: ${shellLine(['pairgrid', 'init', argument])}`,
    );
  }
  const root = realpathSync(dirname(argument));
  const file = basename(argument);
  const origin = join(root, file);
  if (TRACK_FILE.test(file)) return { layer: trackLayer(argument, { track: `./${file}` }), origin, root };
  return { layer: fileLayer(argument, readTextFile(argument, limits.studyFileBytes)), origin, root, file };
}

type Entry = EntryPoint | ChosenTrack['entry'];

/** The files that the entry points name. A command's are a guess, from those of its words that are shipped. */
function sourceFiles(source: StudySource, entries: readonly Entry[], frozen: Frozen | undefined): string[] {
  const shipped = new Set(
    frozen?.snapshot.entries.filter((entry) => !entry.isFolder).map((entry) => entry.path),
  );
  const files = entries.flatMap((entry) => {
    if (entry.kind === 'builtin') return [`tracks/${entry.track}.ts`];
    if (entry.kind === 'command')
      return entry.words.map((word) => word.replace(/^\.\//, '')).filter((word) => shipped.has(word));
    const inData = frozen?.data.some(({ path }) => `${entry.file}/`.startsWith(`${path}/`));
    if (shipped.has(entry.file) || inData) return [entry.file];
    return source.fail(
      [entry.kind],
      `names ${entry.file}, which the snapshot leaves out. Take it out of .gitignore, or list it under "data".`,
    );
  });
  return [...new Set(files)];
}

async function freezeProject(
  source: StudySource,
  { root, file }: Argument,
  out?: string,
): Promise<{ frozen: Frozen; project: Project }> {
  const setup = source.file.setup === undefined ? undefined : wordsOf(source, ['setup'], source.file.setup);
  const data = dataPaths(source, root);
  const elsewhere = [pairgridHome(), out ?? []]
    .flat()
    .map((path) => (existsSync(path) ? realpathSync(path) : resolve(path)));
  const excluded = new Set([...[file ?? [], data].flat().map((path) => join(root, path)), ...elsewhere]);
  const frozen = await (await import('../snapshot/freeze.ts')).freeze(root, data, {
    paths: excluded,
    isStudyFile,
  });
  const project = {
    snapshot: frozen.snapshot.id,
    data: frozen.data.map(({ path, id }) => ({ path, archive: id })),
    setup,
  };
  return { frozen, project };
}

async function codesOf(
  source: StudySource,
  argument: Argument,
  entries: Entry[],
  out?: string,
): Promise<{ codes: Code[]; frozen?: Frozen }> {
  const common = { reading: readingOf(source), isolate: source.file.isolate ?? false };
  let freezing: ReturnType<typeof freezeProject> | undefined;
  const codeOf = async (entry: Entry): Promise<Code> => {
    if (entry.kind === 'builtin') return { ...entry, ...common, digest: kitDigest(entry.track) };
    freezing ??= freezeProject(source, argument, out);
    const { project } = await freezing;
    if (entry.kind === 'track') return { ...entry, ...common, project, digest: kitDigest() };
    // A command is a new process for each shard anyway.
    return { ...entry, ...common, project, isolate: common.isolate && entry.kind === 'python' };
  };
  return { codes: await Promise.all(entries.map(codeOf)), frozen: (await freezing)?.frozen };
}

function entriesOf(
  source: StudySource,
  design: Design,
  root: string,
  track: ChosenTrack | undefined,
): Entry[] {
  if (track?.entry.kind === 'builtin') checkAgainstBuiltin(source, design, track.defaults);
  if (track) checkAgainstTrack(track, design);
  return design.systems.map((system) => track?.entry ?? entryPointOf(source, root, system));
}

function notesOf(frozen: Frozen): string[] {
  const weight = ({ files, bytes }: Archive): string => `${count(files, 'file')}, ${formatBytes(bytes)}`;
  return [
    `Snapshot ${frozen.snapshot.id.slice(0, 12)}: ${weight(frozen.snapshot)}`,
    ...frozen.data.map((archive) => `Data ${archive.path}: ${weight(archive)}`),
    ...frozen.snapshot.outsideLinks.map(
      (path) => `Left out: ${path}, a link to another folder. "data:" ships it.`,
    ),
  ];
}

/** `out` is where the results will go, which is no part of the code. */
export async function loadStudy(
  text: string,
  assignments: readonly string[],
  out?: string,
): Promise<LoadedStudy> {
  const argument = readArgument(text);
  const { root, file, origin } = argument;
  const layers = [argument.layer, ...assignments.map(setLayer)];
  const track = await chooseTrack(layers, root);
  const source = new StudySource(track ? [track.defaults, ...layers] : layers);
  const design = designOf(source);
  const entries = entriesOf(source, design, root, track);
  const { codes, frozen } = await codesOf(source, argument, entries, out);

  const name =
    source.file.name ??
    clip(file ? basename(file, extname(file)) : (track?.about.track ?? ''), limits.nameLength);
  const study = studySchema.safeParse({
    ...design,
    version: 1,
    name,
    systems: design.systems.map((system, index) => ({ ...system, code: codes[index] })),
    about: {
      track: name,
      ...track?.about,
      pairgrid: VERSION,
      howToRun: shellLine([
        'pairgrid',
        'run',
        text,
        ...assignments.flatMap((assignment) => ['--set', assignment]),
      ]),
      origin: createHash('sha256').update(origin).digest('hex'),
      files: [...sourceFiles(source, entries, frozen), ...(file ? [file] : [])],
      git: frozen?.git,
      leftOut: frozen?.snapshot.leftOut.toSorted((a, b) => a.length - b.length).slice(0, MOST_LEFT_OUT),
    },
  });
  if (study.success) {
    checkSize(largestSize(study.data));
    const systems = design.systems.map((system) => system.name);
    const files =
      frozen?.snapshot.entries.filter((entry) => !entry.isFolder).map((entry) => entry.path) ?? [];
    return {
      study: study.data,
      origin,
      root,
      archives: frozen ? [frozen.snapshot, ...frozen.data] : [],
      snapshots: frozen ? [{ id: frozen.snapshot.id, systems, files }] : [],
      notes: frozen ? notesOf(frozen) : [],
    };
  }
  const [issue] = study.error.issues;
  throw new InputError(`${text}: the study's ${issue?.path.join('.')} is not valid: ${issue?.message}.`);
}
