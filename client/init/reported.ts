// Guesses a script's metrics from its print calls and from the dicts that it returns.

import { goalOfName } from '#shared/model/goal';
import { DEFAULT_READING } from '#shared/model/reading';
import { RunReader } from '#shared/reading/run-reader';
import { PythonSource, stringOf, stringsIn } from './python-source.ts';

export interface Reported {
  name: string;
  /** The text that it is printed in, which may say `Test set` where the name does not. */
  context: string;
}

export const named = (name: string): Reported => ({ name, context: name });

const PRINT = /\bprint|\b(?:log|logger|logging|LOGGER)\.info|\btqdm\.write|\bclick\.echo/;
const FIELD = /\{(?:[^{}]|\{[^{}]*\})*\}|%[-+ ]?\d*(?:\.\d+)?[defgs]/g;
/** Stands for whatever would be printed, and is unlike a number that a script would spell out. */
const SAMPLE = '0.987';

/** The keys of dicts, whether written with braces or as `dict(key=…)`. */
export function dictKeys(code: string): Reported[] {
  const quoted = [...code.matchAll(/[{,]\s*(["'])([^"'{}\n]+)\1\s*:/g)].map((match) => match[2]);
  const keywords = new PythonSource(code)
    .calls(/\bdict/)
    .flat()
    .map((argument) => /^(\w+)\s*=/.exec(argument)?.[1]);
  return [...quoted, ...keywords].flatMap((name) => (name ? named(name) : []));
}

/** Roughly what one argument of a print call would print. */
function sampleOf(argument: string): string {
  if (!/^\(?\s*[rbuf]{0,2}["']/i.test(argument)) return SAMPLE;
  const text = stringsIn(argument)
    .join('')
    .replace(/\\[nrt]/g, '\t')
    .replace(FIELD, (field) => `${/^\{(\w+ ?= ?)[:!}]/.exec(field)?.[1] ?? ''}${SAMPLE}`)
    .replaceAll(`${SAMPLE}/${SAMPLE}`, SAMPLE)
    .replaceAll('%%', '%');
  // In `"loss: " + str(loss)` the value follows the text.
  return stringOf(argument) === undefined && /[:=] ?$/.test(text) ? text + SAMPLE : text;
}

/** The reader itself names them, so a suggestion is a name that it will find. */
function namesRead(line: string): string[] {
  const reader = new RunReader({ reading: DEFAULT_READING, needs: [], printsMetrics: true, onProgress() {} });
  reader.add({ kind: 'printed', seconds: 0, stream: 'stdout', bytes: Buffer.from(`${line}\n`) });
  reader.add({ kind: 'ended', seconds: 0 });
  return Object.entries(reader.end().metrics).flatMap(([name, value]) =>
    value === Number(SAMPLE) ? name : [],
  );
}

function printedBy(args: string[]): Reported[] {
  const printed = args.filter((argument) => !/^\w+\s*=/.test(argument));
  const context = printed.map(sampleOf).join(' ');
  return [...namesRead(context).map((name) => ({ name, context })), ...dictKeys(printed.join(','))];
}

export function printedMetrics(source: PythonSource): Reported[] {
  const printed = source.calls(PRINT).flatMap(printedBy);
  // A dict that is dumped as JSON is often built on an earlier line.
  const dumped = source.calls(/\bprint\(\s*json\.dumps/).some(([value = '']) => /^\w+$/.test(value));
  return dumped ? [...printed, ...dictKeys(source.code)] : printed;
}

type Split = 'test' | 'val' | 'unknown' | 'train';

function splitIn(text: string): Split | undefined {
  const words = text.replace(/([a-z])([A-Z])/g, '$1 $2').replaceAll('_', ' ');
  if (/\btest\b/i.test(words)) return 'test';
  if (/\b(?:val|valid|validation|dev|eval)\b/i.test(words)) return 'val';
  return /\btrain(?:ing)?\b/i.test(words) ? 'train' : undefined;
}

function splitOf({ name, context }: Reported): Split {
  return splitIn(name) ?? splitIn(/^\s*\w+/.exec(context)?.[0] ?? '') ?? 'unknown';
}

const AGENTS_LOSS = /(^|[^a-z])(policy|value|actor|critic|pg|td|qf\d?)_loss/i;

const isReturn = ({ name }: Reported): boolean =>
  /reward|return/i.test(name) && goalOfName(name) === 'maximize';

/**
 * Compares on held-out data, and tunes on validation data. Only names that settle their goal qualify.
 * An agent's losses say nothing of how well it does, so a return goes before them.
 */
export function chooseMetrics(reported: Reported[]): { metric?: Reported; selectOn?: Reported } {
  const isAgent = reported.some(({ name }) => AGENTS_LOSS.test(name));
  const usable = reported.filter(({ name }) =>
    isAgent ? goalOfName(name) === 'maximize' : goalOfName(name),
  );
  // As `charts/return` is the agent's own, and `charts/teacher/return` is not.
  const returns = usable.filter(isReturn).sort((a, b) => a.name.split('/').length - b.name.split('/').length);
  const of = (split: Split): Reported[] => usable.filter((each) => splitOf(each) === split);
  const [metric] = [...of('test'), ...of('val'), ...returns, ...of('unknown'), ...of('train')];
  if (!metric || splitOf(metric) !== 'test') return { metric };
  const candidates = of('val').filter(({ name }) => name !== metric.name);
  const alike = candidates.find(({ name }) => goalOfName(name) === goalOfName(metric.name));
  return { metric, selectOn: alike ?? candidates[0] };
}

/** One episode's return is mostly noise. An evaluation has few episodes, and a mean over some needs few more. */
export function episodesToAverage(metrics: (Reported | undefined)[]): Record<string, number> {
  const windows = metrics.flatMap((metric) => {
    if (!metric || !isReturn(metric) || /mean|avg|average|running|best|max|final/i.test(metric.name))
      return [];
    const isEpisode = /episod|(^|[^a-z])ep([^a-z]|$)/i.test(`${metric.name} ${metric.context}`);
    if (['test', 'val'].includes(splitOf(metric))) return isEpisode ? [[metric.name, 10]] : [];
    return [[metric.name, isEpisode ? 100 : 10]];
  });
  return Object.fromEntries(windows);
}
