// Feeds made-up events to the reader of a run.
import { RunReader } from '#shared/reading/run-reader';

export const printed = (text, stream = 'stdout') => ({
  kind: 'printed',
  stream,
  bytes: new TextEncoder().encode(text),
});

export const point = (values, step?, file?) => ({ kind: 'point', values, step, file });

/** `events` may be the text of stdout, and each of them a line of it. One takes a second, unless it has a time. */
export function readRun(events, { needs = [], printsMetrics = true, failure = undefined, ...reading } = {}) {
  const progress = [];
  const reader = new RunReader({
    reading: { extract: {}, reduce: {}, ...reading },
    needs,
    printsMetrics,
    onProgress: (each) => progress.push(each),
  });
  const all = typeof events === 'string' ? [printed(events)] : events;
  for (const [index, event] of [...all, { kind: 'ended', failure }].entries())
    reader.add({ seconds: index + 1, ...(typeof event === 'string' ? printed(`${event}\n`) : event) });
  return { ...reader.end(), progress };
}

export const curveOf = ({ progress }, name) =>
  progress.filter(({ metrics }) => name in metrics).map(({ step, metrics }) => [step, metrics[name]]);

/** The lines that `linesAt` gives for 1 to `count`. */
export const repeated = (count, linesAt) =>
  Array.from({ length: count }, (_, index) => linesAt(index + 1)).flat();
