// Says why a run lacks a needed metric, what it did report, and the fix.
import { couldMean } from '../model/metrics.ts';
import { didYouMean } from '../util/suggest.ts';
import { clip } from '../util/text.ts';
import type { Catalog } from './lookup/catalog.ts';
import type { Lack } from './lookup/measure.ts';
import { quoted } from './series/quote.ts';
import { isNumber } from './series/sample.ts';
import { labelKey } from './series/words.ts';

export interface Circumstances {
  catalog: Catalog;
  /** The names in the run's metrics. */
  listed: readonly string[];
  /** What each name last held, where a function gave no number for it. */
  others: Record<string, string>;
  /** Sentences about the metrics files, for a name that was not found. */
  aboutFiles(wanted: string): string[];
}

const LONGEST_LIST = 1000;

const ambiguity = (wanted: string, names: readonly string[]): string =>
  `"${wanted}" is ambiguous: the run reported ${clip(quoted(names), LONGEST_LIST)}. Name one of them in full.`;

/** The names that a study may give although no run lists them. */
function unlisted({ catalog, listed }: Circumstances): string[] {
  const entries = [...(catalog.printed?.others ?? []), ...(catalog.printed?.aliases ?? [])];
  return entries
    .filter(({ name, series }) => isNumber(series.last) && !listed.includes(name))
    .map(({ name }) => name);
}

function missing(wanted: string, circumstances: Circumstances): string {
  const { listed, others, aboutFiles } = circumstances;
  const other = Object.keys(others).find((name) => couldMean(wanted, name));
  if (other !== undefined) return `The last value of "${other}" is ${others[other]}. Give one number.`;
  const names = [...listed, ...unlisted(circumstances)];
  const alike = names.filter((name) => labelKey(name) === labelKey(wanted));
  const suggestion = didYouMean(wanted, alike.length > 0 ? alike : names);
  const sentence =
    listed.length > 0
      ? `The run did not report "${wanted}". It reported ${clip(quoted(listed), LONGEST_LIST)}. ${suggestion}`
      : `The run did not report "${wanted}", or any other metric. ${suggestion}`;
  return [sentence.trimEnd(), ...aboutFiles(wanted)].join('\n');
}

export function problemOf(lack: Lack, circumstances: Circumstances): string {
  if (lack.kind === 'unmatched') return lack.message;
  if (lack.kind === 'missing') return missing(lack.wanted, circumstances);
  if (lack.kind === 'ambiguous') return ambiguity(lack.wanted, lack.names);
  // Two values on one line often have a heading each.
  const { aliases = [], others = [] } = circumstances.catalog.printed ?? {};
  const apart = [...others, ...aliases].filter(
    ({ name, series: { last } }) =>
      name !== lack.name && name.endsWith(lack.name) && isNumber(last) && last.line === lack.line,
  );
  if (apart.length > 1)
    return ambiguity(
      lack.wanted,
      apart.map(({ name }) => name),
    );
  return `Cannot read "${lack.name}" as one number in this line. Print a plain number, or use "extract".\n  ${lack.line}`;
}
