// Turns a STUDY argument and its --set flags into a study that can be submitted.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { InputError } from '#shared/errors';
import { limits } from '#shared/limits';
import { builtinDigest } from '#shared/node/installation';
import { type Study, studySchema } from '#shared/study';
import { didYouMean } from '#shared/suggest';
import { shellLine } from '#shared/text';
import { builtinTracks } from '#tracks/index';
import { readTextFile } from '../client/text-file.ts';
import { designOf } from './design.ts';
import { fileLayer, type Layer, setLayer, trackLayer } from './layer.ts';
import { StudySource } from './source.ts';
import { aboutTrack, checkAgainstBuiltin, defaultsLayer } from './track-defaults.ts';

export interface LoadedStudy {
  study: Study;
  /** The study file's real path, or the built-in track's name. */
  origin: string;
}

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

function unknownStudy(argument: string): InputError {
  const folder = dirname(argument);
  const nearby = existsSync(folder)
    ? readdirSync(folder).filter((file) => /\.(ya?ml|json|ts)$/i.test(file))
    : [];
  const names = extname(argument) ? nearby.map((file) => join(folder, file)) : [...builtinTracks.keys()];
  const hint = didYouMean(argument, names) || 'Check the path.';
  return new InputError(`"${argument}" is neither a study file nor a built-in track. ${hint}`);
}

function readArgument(argument: string): { layer: Layer; origin: string; file?: string } {
  if (builtinTracks.has(argument))
    return { layer: trackLayer(argument, { track: argument }), origin: argument };
  if (!isFile(argument)) throw unknownStudy(argument);
  const layer = fileLayer(argument, readTextFile(argument, limits.studyFileBytes));
  return { layer, origin: realpathSync(argument), file: basename(argument) };
}

export function loadStudy(argument: string, assignments: readonly string[]): LoadedStudy {
  const { layer, origin, file } = readArgument(argument);
  const layers = [layer, ...assignments.map(setLayer)];
  const trackName = layers.findLast(({ keys }) => keys.track != null)?.keys.track;
  const track = builtinTracks.get(String(trackName));
  // The track's grid is laid under the others, so that a misplaced config key gets the right hint.
  const chosen = new StudySource([trackLayer(argument, { grid: track?.grid }), ...layers]);
  if (!track) {
    const problem = chosen.file.track
      ? `is "${chosen.file.track}", which is not a built-in track. ${didYouMean(chosen.file.track, builtinTracks.keys())}`
      : 'is missing. Name one of those that "pairgrid tracks" lists.';
    return chosen.fail(['track'], problem);
  }

  const defaults = defaultsLayer(track.name, track, chosen.file);
  const source = new StudySource([defaults, ...layers]);
  const design = designOf(source);
  checkAgainstBuiltin(source, design, defaults);

  const code = { kind: 'builtin', track: track.name, digest: builtinDigest() };
  const study = studySchema.parse({
    ...design,
    name: source.file.name ?? (file ? basename(file, extname(file)) : track.name),
    systems: design.systems.map((system) => ({ ...system, code })),
    about: {
      ...aboutTrack(track, chosen.file),
      howToRun: shellLine([
        'pairgrid',
        'run',
        argument,
        ...assignments.flatMap((assignment) => ['--set', assignment]),
      ]),
      files: [`tracks/${track.name}.ts`, ...(file ? [file] : [])],
    },
  });
  return { study, origin };
}
