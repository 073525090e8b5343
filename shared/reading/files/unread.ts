// The names in metrics files that the study does not read, to advise `metrics_from` when a metric is missing.
import { distance } from 'fastest-levenshtein';
import type { Metrics } from '../../model/metrics.ts';
import { clip } from '../../util/text.ts';
import { quoted } from '../series/quote.ts';
import { endsIn } from '../series/wishes.ts';
import { wordsOf } from '../series/words.ts';
import { byName, isEventFile, placeOf } from './places.ts';

const MOST_KEPT = { files: 200, names: 1000 };
const MOST_SHOWN = { files: 3, names: 8 };

const spelling = (name: string): string => wordsOf(name).sort().join(' ');

/** Least for the name itself, and next for one with the same words, as `Loss/val` is to `val_loss`. */
function remoteness(wanted: string, name: string): number {
  if (name === wanted) return 0;
  if (endsIn(name, wanted)) return 1;
  return 2 + distance(spelling(wanted), spelling(name));
}

/** A pattern that fits every shard, whose folders and files often have the time or the seed in their names. */
function patternFor(file: string): string {
  const parts = file.split('/');
  const varying = parts.findIndex((part) => /\d/.test(part));
  if (varying < 0) return file;
  if (varying > 0) return parts.slice(0, varying).join('/');
  return isEventFile(parts[0] ?? '') ? '*tfevents*' : (parts[0] ?? '').replace(/\d.*\d|\d/, '*');
}

export class UnreadFiles {
  readonly #names = new Map<string, Set<string>>();

  add(file: string, values: Metrics): void {
    if (!this.#names.has(file) && this.#names.size < MOST_KEPT.files) this.#names.set(file, new Set());
    const names = this.#names.get(file);
    for (const name in values) if (names && names.size < MOST_KEPT.names) names.add(name);
  }

  /** Empty if there are no such files. `patterns` are those that the study has. */
  advice(wanted: string, patterns: readonly string[] = []): string {
    const files = [...this.#names]
      .filter(([, names]) => names.size > 0)
      .map(([file, names]) => {
        const ranked = [...names].map((name) => ({ name, rank: remoteness(wanted, name) }));
        ranked.sort((a, b) => a.rank - b.rank);
        return { file, rank: ranked[0]?.rank ?? 0, names: ranked.map(({ name }) => name) };
      })
      .sort((a, b) => a.rank - b.rank || byName(a.file, b.file));
    const [best] = files;
    if (!best) return '';
    const lines = files.slice(0, MOST_SHOWN.files).map(({ file, names }) => {
      const more = names.length > MOST_SHOWN.names ? ` and ${names.length - MOST_SHOWN.names} more` : '';
      const place = placeOf(file) === '.' ? file : placeOf(file);
      return `  ${clip(`${place}: ${quoted(names.slice(0, MOST_SHOWN.names))}${more}`, 400)}`;
    });
    const listed = [...patterns, patternFor(best.file)].map((pattern) =>
      /^[\w./-]+$/.test(pattern) ? pattern : `'${pattern.replaceAll("'", "''")}'`,
    );
    const rename = best.rank > 0 ? `, and give the name as it is there, such as "${best.names[0]}"` : '';
    return [
      'It also wrote metrics to files that the study does not read:',
      ...new Set(lines),
      `To read the first, set "metrics_from: [${listed.join(', ')}]"${rename}.`,
    ].join('\n');
  }
}
