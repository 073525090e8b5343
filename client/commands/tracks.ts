import { jsonText } from '#shared/util/text';
import { builtinTracks } from '#tracks/index';
import type { Track } from '#tracks/kit/index';
import { paragraphs, screenOf, wrap } from '../terminal/layout.ts';

const LISTED = [
  'name',
  'description',
  'model',
  'domain',
  'metric',
  'select_on',
  'grid',
  'systems',
  'signature',
] as const;

const listed = (track: Omit<Track, 'run'>): object =>
  Object.fromEntries(LISTED.map((key) => [key, track[key]]));

export function tracks(options: { json?: boolean }): void {
  const all = [...builtinTracks.values()];
  const screen = screenOf(process.stdout);
  const entries = all.flatMap(({ name, model, description = '' }) => [
    `${screen.paint('bold', name)} ${screen.paint('dim', `(${model})`)}`,
    ...wrap(screen, '  ', description),
  ]);
  process.stdout.write(
    options.json ? jsonText(all.map(listed)) : paragraphs([entries, ['Run one with: pairgrid run NAME']]),
  );
}
