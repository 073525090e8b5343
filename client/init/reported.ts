// Guesses a script's metrics from its print calls and from the dicts that it returns.

import { goalOfName } from '#shared/model/goal';
import { PairScanner } from '#shared/reading/printed/pairs';
import { PythonSource, stringOf, stringsIn } from './python-source.ts';

export interface Reported {
  name: string;
  /** The text that it is printed in, which may say `Test set` where the name does not. */
  context: string;
  /** For a value with no sign before it. */
  extract?: string;
}

const PRINT = /\bprint|\b(?:log|logger|logging|LOGGER)\.info|\btqdm\.write|\bclick\.echo/;
const FIELD = /\{(?:[^{}]|\{[^{}]*\})*\}|%[-+ ]?\d*(?:\.\d+)?[defgs]/g;
/** Stands for whatever would be printed, and is unlike a number that a script would spell out. */
const SAMPLE = '0.987';
const UNSIGNED = new RegExp(`((?:[A-Za-z][\\w/]* )?[A-Za-z][\\w/]*) ${SAMPLE}`, 'g');

/** The keys of dicts, whether written with braces or as `dict(key=…)`. */
export function dictKeys(code: string): Reported[] {
  const quoted = [...code.matchAll(/[{,]\s*(["'])([^"'{}\n]+)\1\s*:/g)].map((match) => match[2]);
  const keywords = new PythonSource(code)
    .calls(/\bdict/)
    .flat()
    .map((argument) => /^(\w+)\s*=/.exec(argument)?.[1]);
  return [...quoted, ...keywords].flatMap((name) => (name ? [{ name, context: name }] : []));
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

function printedBy(args: string[]): Reported[] {
  const printed = args.filter((argument) => !/^\w+\s*=/.test(argument));
  const context = printed.map(sampleOf).join(' ');
  // The reader itself names them, so a suggestion is a name that it will find.
  const signed = new PairScanner().scan(context).filter(({ value }) => value === Number(SAMPLE));
  const unsigned = [...context.matchAll(UNSIGNED)].map(([, words = '']) => ({
    name: words.replace(' ', '_'),
    context,
    extract: `${words.includes(' ') ? '' : '(?<!\\w )'}\\b${words} +(\\S+)`,
  }));
  return [...signed.map(({ name }) => ({ name, context })), ...dictKeys(printed.join(',')), ...unsigned];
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

/** Compares on held-out data, and tunes on validation data. Only names that settle their goal qualify. */
export function chooseMetrics(reported: Reported[]): { metric?: Reported; selectOn?: Reported } {
  const usable = reported.filter(({ name }) => goalOfName(name));
  const of = (split: Split): Reported[] => usable.filter((each) => splitOf(each) === split);
  const [metric] = [...of('test'), ...of('val'), ...of('unknown'), ...of('train')];
  if (!metric || splitOf(metric) !== 'test') return { metric };
  const candidates = of('val').filter(({ name }) => name !== metric.name);
  const alike = candidates.find(({ name }) => goalOfName(name) === goalOfName(metric.name));
  return { metric, selectOn: alike ?? candidates[0] };
}
