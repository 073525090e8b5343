import { expect, it } from 'vitest';
import { ideaWins, makeStudy, reportOf } from '../../../test/support/studies.ts';
import { jsonText } from '../../util/text.ts';
import { reportJson } from './json.ts';

it.each([0, 1, 200, 401])('writes a report of %i runs exactly as --json prints it', (length) => {
  const report = reportOf(makeStudy(), ideaWins);
  report.runs = Array.from({ length }, (_, seed) => ({ ...report.runs[0], seed }));
  expect([...reportJson(report)].join('')).toBe(jsonText(report));
});
