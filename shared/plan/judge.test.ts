import fc from 'fast-check';
import { expect, it } from 'vitest';
import { makeStudy, reportOf, system } from '../../test/support/studies.ts';
import { randomStream } from '../util/random.ts';

function sequentialReport(systems, { first = 8, most = 32, draw = 0, ...keys } = {}) {
  const seeds = Array.from({ length: most }, (_, seed) => seed);
  const study = makeStudy({
    systems: systems.map((_, index) => system(`s${index}`, [0.1])),
    seeds: seeds.slice(0, first),
    sequential: { firstPairs: first, furtherSeeds: seeds.slice(first) },
    selectOn: 'val',
    ...keys,
  });
  const report = reportOf(study, ({ system: name, seed }) => {
    const { level, noise = 0, selectNoise = noise, diverges = 0 } = systems[name.slice(1)];
    const random = randomStream(seed, `${name} ${draw}`);
    const loss = random.uniform() < diverges ? Number.NaN : level + noise * random.normal();
    return { loss, val: level + selectNoise * random.normal() };
  });
  return report.comparisons ?? [report.bench_report.comparison];
}

const isOpen = ({ conclusion, withheld }) => conclusion === 'inconclusive' && !withheld;

it('stops early only when the report says that every idea is decided', () => {
  const anySystem = fc.record({
    level: fc.constantFrom(10, 10, 10.7, 9, 5),
    noise: fc.constantFrom(0, 0, 0.01, 1),
    selectNoise: fc.constantFrom(0, 0, 1),
    diverges: fc.constantFrom(0, 0, 0, 0, 0.2, 1),
  });
  const anyDesign = fc.record({
    first: fc.constantFrom(2, 6, 8),
    most: fc.constant(16),
    draw: fc.nat(),
    goal: fc.constantFrom('minimize', 'maximize'),
    margin: fc.constantFrom(undefined, undefined, { value: 5, percent: true }),
  });
  let early = 0;
  fc.assert(
    fc.property(fc.array(anySystem, { minLength: 2, maxLength: 4 }), anyDesign, (systems, design) => {
      const comparisons = sequentialReport(systems, design);
      if (comparisons[0].n_pairs === design.most) return;
      early++;
      expect(comparisons.filter(isOpen)).toEqual([]);
    }),
    { numRuns: 80 },
  );
  expect(early).toBeGreaterThan(5);
});

it("does not let a constant idea's false p ease the correction of a noisy one", () => {
  for (let draw = 0; draw < 20; draw++) {
    const [constant, noisy] = sequentialReport([{ level: 10 }, { level: 9 }, { level: 9.2, noise: 1 }], {
      draw,
    });
    expect([constant.withheld, isOpen(noisy) && noisy.n_pairs < 32]).toEqual(['seed_ignored', false]);
  }
});

it('takes two equal scores for chance, and six for a seed that is ignored', () => {
  expect(sequentialReport([{ level: 10 }, { level: 9 }], { first: 2 })).toMatchObject([
    { withheld: 'seed_ignored', looks: [2, 6] },
  ]);
});
