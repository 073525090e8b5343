// The keys of a stored study that say how its files are run, and each system's code once --set has changed them.

import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Code, projectOf } from '#shared/model/code';
import type { Study, System } from '#shared/model/study';
import { unpackTree } from '#shared/node/archive';
import type { Bytes } from '#shared/node/blobs';
import { InputError } from '#shared/util/errors';
import type { Design, SystemDesign } from './design.ts';
import { entryPointOf, wordsOf } from './entry-points.ts';
import { type Keys, trackLayer } from './layer.ts';
import { readingOf } from './reading-rules.ts';
import type { StudySource } from './source.ts';
import { ownName } from './stored-keys.ts';
import { checkAgainstBuiltin, checkAgainstTrack, chooseTrack } from './track-defaults.ts';

export type ReadArchive = (id: string) => Bytes;

function entryKeys(code: Code): Keys {
  if (code.kind === 'command') return { command: code.words };
  return code.kind === 'python' ? { python: `${code.file}:${code.function}` } : {};
}

/** An entry point that all the systems share is the study's. */
export function codeKeys({ systems }: Study, isSet: (key: string) => boolean): Keys {
  const [{ code }] = systems;
  const { extract, reduce, divergedIf } = code.reading;
  const isShared = systems.every((system) => isDeepStrictEqual(entryKeys(system.code), entryKeys(code)));
  const replaced = ['command', 'python'].find(isSet);
  if (replaced && !isShared)
    throw new InputError(
      `That study's systems run different programs, so "${replaced}" does not say whose to change. Use --set systems.NAME.${replaced}=…`,
    );
  const own = Object.fromEntries(systems.map((system) => [ownName(system), entryKeys(system.code)]));
  return {
    ...(isShared ? !replaced && entryKeys(code) : { systems: own }),
    ...(Object.keys(extract).length > 0 && { extract }),
    reduce,
    diverged_if: divergedIf,
    isolate: systems.some((system) => system.code.isolate),
    setup: projectOf(code)?.setup,
  };
}

/** A system that --set adds takes the files that all the others share. */
function storedSystem(
  { systems }: Study,
  source: StudySource,
  design: SystemDesign,
): Omit<System, 'name' | 'configs'> {
  const same = systems.find((system) => ownName(system) === ownName(design));
  if (same) return { code: same.code, source: same.source };
  const [{ code, source: origin }] = systems;
  if (systems.every((system) => projectOf(system.code)?.snapshot === projectOf(code)?.snapshot))
    return { code, source: origin };
  return source.fail(
    ['systems', ownName(design)],
    "is not a system of that study, and the others' code differs, so it has none. Run the study file instead.",
  );
}

async function checkTrack(code: Code, source: StudySource, design: Design, root: string): Promise<void> {
  const isBuiltin = code.kind === 'builtin';
  const name = isBuiltin ? code.track : code.kind === 'track' && `./${code.file}`;
  const track = name && (await chooseTrack([trackLayer(name, { ...source.exact, track: name })], root));
  if (!track) return;
  if (isBuiltin) checkAgainstBuiltin(source, design, track.defaults);
  checkAgainstTrack(track, design);
}

function codeOf(code: Code, source: StudySource, system: SystemDesign, root: string): Code {
  const common = { reading: readingOf(source), isolate: source.file.isolate ?? false };
  if (code.kind === 'builtin') return { ...code, ...common };
  const { setup } = source.file;
  const project = {
    ...code.project,
    setup: setup === undefined ? undefined : wordsOf(source, ['setup'], setup),
  };
  if (code.kind === 'track') return { ...code, ...common, project };
  const entry = entryPointOf(source, root, system);
  return { ...entry, ...common, project, isolate: common.isolate && entry.kind === 'python' };
}

/** Checks each against its stored files, as a study file is checked against its folder. */
export async function systemsWithCode(
  stored: Study,
  source: StudySource,
  design: Design,
  read: ReadArchive,
): Promise<System[]> {
  const scratch = mkdtempSync(join(tmpdir(), 'pairgrid-'));
  try {
    const systems: System[] = [];
    for (const system of design.systems) {
      const { code, source: origin } = storedSystem(stored, source, system);
      const snapshot = projectOf(code)?.snapshot;
      const root = join(scratch, snapshot ?? 'none');
      if (mkdirSync(root, { recursive: true })) {
        if (snapshot) await unpackTree(read(snapshot), root);
        await checkTrack(code, source, design, root);
      }
      systems.push({ ...system, source: origin, code: codeOf(code, source, system, root) });
    }
    return systems;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
