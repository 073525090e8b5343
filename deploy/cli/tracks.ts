import { paragraphs, screenOf, wrap } from '#coordinator/console/terminal/layout';
import { jsonText } from '#shared/text';
import { builtinTracks } from '#tracks/index';

export function tracks(options: { json?: boolean }): void {
  const all = [...builtinTracks.values()];
  const screen = screenOf(process.stdout);
  const entries = all.flatMap(({ name, model, description = '' }) => [
    `${screen.paint('bold', name)} ${screen.paint('dim', `(${model})`)}`,
    ...wrap(screen, '  ', description),
  ]);
  process.stdout.write(
    options.json ? jsonText(all) : paragraphs([entries, ['Run one with: pairgrid run NAME']]),
  );
}
