import { expect } from 'vitest';
import { parse } from 'yaml';
import { metricValue } from '#shared/model/metrics';
import { readRun } from './read-run.ts';

/** Reads, then applies the first setting that the doubt's fix quotes, as a user would. */
export function settled(lines, metric, reading = {}) {
  const [doubt, ...more] = readRun(lines, { needs: [metric], ...reading }).notes.doubts ?? [];
  expect(doubt).toMatchObject({ metric });
  expect(more).toEqual([]);
  const { metric: need = metric, ...settings } = parse(
    /"((?:metric|extract|reduce): .*?)"/.exec(doubt.fix)[1],
  );
  const { metrics, notes } = readRun(lines, { needs: [need], ...reading, ...settings });
  expect(notes.doubts).toBeUndefined();
  return { ...doubt, value: metricValue(metrics, need) };
}
