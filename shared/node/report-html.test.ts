import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { compared } from '../../test/support/compared.ts';
import { ideaWins, makeStudy, reportOf, system } from '../../test/support/studies.ts';
import { reportHtml } from './report-html.ts';

const bodyOf = (html) => html.slice(html.indexOf('<body>'));
const measuring = (loss, study) =>
  reportOf(makeStudy(study), (run) => ({ loss: loss(run, ideaWins(run).loss) }));
const curve = (...points) => [
  {
    metric: 'loss',
    phase: 'pair',
    systems: ['baseline', 'idea'].map((name) => ({ name, seeds: 2, points })),
  },
];
const rates = Array.from({ length: 2000 }, (_, index) => (index + 1) / 1000);

it.each([
  ['tiny values', () => measuring((_, loss) => loss * 1e-9), '1.1e-9'],
  ['huge values', () => measuring((_, loss) => loss * 1e300), 'e300'],
  ['negative values', () => measuring((_, loss) => loss - 5), '−4.0'],
  ['a constant', () => measuring(() => 0), 'No verdict on idea'],
  ['one seed', () => measuring((_, loss) => loss, { seeds: [0] }), '1 paired seed'],
  [
    'one diverged pair',
    () => measuring(({ seed, system }, loss) => (seed === 3 && system === 'idea' ? Number.NaN : loss)),
    'Seed 3: 1.030 → diverged',
  ],
  [
    'a diverged config',
    () => measuring(({ lr }, loss) => (lr === 0.3 ? Number.NaN : loss)),
    'idea, lr=0.3: diverged',
  ],
  [
    'several ideas',
    () => measuring((_, loss) => loss, { systems: ['baseline', 'a', 'b'].map((name) => system(name)) }),
    'Pairs: b',
  ],
  [
    'thousands of configs',
    () =>
      measuring((_, loss) => loss, {
        systems: [system('baseline', rates), system('idea', rates)],
        tuningSeeds: [1000],
      }),
    'Not drawn: 3,600 weaker configs',
  ],
  [
    'results from a file',
    () => compared(['system,seed,loss', 'baseline,a,2', 'idea,a,1', 'baseline,b,3', 'idea,b,1']),
    'Seed b: 3.000 → 1.000',
  ],
])('draws %s', (_, report, expected) => {
  const body = bodyOf(reportHtml(report()));
  expect(body).toContain(expected);
  expect(body).not.toMatch(/="[^"]*(NaN|Infinity|undefined)|>(NaN|undefined|false)</);
  expect(body.length).toBeLessThan(200_000);
});

it.each([
  ['one point', curve([1, 2, 2, 2])],
  ['a flat line at zero', curve([0, 0, 0, 0], [1, 0, 0, 0])],
  ['a point that is not finite', curve([0, 1, 1, 1], [1, null, 1, Infinity], [2, 3, 2, 4])],
  ['no points', curve()],
])('draws a curve of %s', (_, curves) => {
  const body = bodyOf(reportHtml(reportOf(makeStudy(), ideaWins), curves));
  expect(body).toContain('Training: loss');
  expect(body).not.toMatch(/NaN|Infinity/);
});

it('puts the lower value lower, rings each chosen config, and dashes the pair that the baseline won', () => {
  const body = bodyOf(
    reportHtml(measuring(({ seed, system }, loss) => (seed === 0 && system === 'idea' ? 2 : loss))),
  );
  const slopes = [...body.matchAll(/class="slope (\S+)"[^>]* y1="(.*?)" y2="(.*?)"/g)];
  expect(slopes.map(([, look, from, to]) => [look, Number(to) > Number(from)])).toEqual([
    ['behind', false],
    ...Array(7).fill(['series-1', true]),
  ]);
  expect(
    [...body.matchAll(/<title>([^<]*)<\/title><circle class="ring"/g)].map(([, tip]) => tip.split(':')[0]),
  ).toEqual(['baseline, lr=0.2', 'idea, lr=0.2']);
});

it('allows its own style sheet and nothing else', () => {
  const html = reportHtml(reportOf(makeStudy({ name: '</title><script>' }), ideaWins));
  const hash = createHash('sha256')
    .update(/<style>(.*?)<\/style>/s.exec(html)[1])
    .digest('base64');
  expect(html).toContain(`default-src 'none'; style-src 'sha256-${hash}'`);
  expect(html).not.toMatch(/<script| (style|src|href)=/);
});
