// What a track contributes to a study: defaults for its keys, and words for its report.
import type { About } from '#shared/study';
import { didYouMean } from '#shared/suggest';
import type { Track } from '#tracks/kit/index';
import type { Design } from './design.ts';
import { configKeys, systemGrid } from './grid.ts';
import { type Layer, trackLayer } from './layer.ts';
import { StudySource } from './source.ts';

export type TrackDeclaration = Omit<Track, 'run'>;

/** A track's goals belong to its own metrics, so they go when `chosen` names others. */
export function defaultsLayer(label: string, track: TrackDeclaration, chosen: StudySource['file']): Layer {
  const { name, description, model, domain, prediction, limitations, ...keys } = track;
  if (chosen.metric && chosen.metric !== keys.metric) delete keys.goal;
  if (chosen.select_on && chosen.select_on !== keys.select_on) delete keys.select_goal;
  return trackLayer(label, JSON.parse(JSON.stringify(keys)));
}

/** The track's prediction words its own signature, and no other. */
export function aboutTrack(
  track: TrackDeclaration,
  chosen: StudySource['file'],
): Omit<About, 'howToRun' | 'files'> {
  const { name, model, domain, prediction, limitations } = track;
  return { track: name, model, domain, limitations, prediction: chosen.signature ? undefined : prediction };
}

/** A built-in track knows only its own systems and config keys, so a slip is caught before any shard runs. */
export function checkAgainstBuiltin(source: StudySource, design: Design, defaults: Layer): void {
  const original = new StudySource([defaults]);
  const systems = Object.keys(original.file.systems ?? {});
  for (const { name, configs } of design.systems) {
    if (!systems.includes(name))
      source.fail(['systems', name], `is not a system of this track. ${didYouMean(name, systems)}`);
    const known = configKeys(systemGrid(original, name).configs());
    const unknown = configKeys(configs).find((key) => !known.includes(key));
    if (unknown === undefined) continue;
    const path =
      source.file.grid?.[unknown] === undefined ? ['systems', name, 'grid', unknown] : ['grid', unknown];
    source.fail(path, `is not a config key of this track's ${name}. ${didYouMean(unknown, known)}`);
  }
}
