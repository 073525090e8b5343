// npm run calibrate [-- STUDIES]: how often a verdict is wrong, by simulation. It prints the tables of docs/statistics.md.
import { DESIGNS, judgedIdeas, NOISES, simulate } from './support/simulated-study.mjs';

const STUDIES = Number(process.argv[2] ?? 10_000);
if (!Number.isInteger(STUDIES) || STUDIES < 1) {
  console.error('Give the number of studies for each case, such as 1000.');
  process.exit(2);
}
const noises = Object.keys(NOISES);
const percent = (share) => (100 * share).toFixed(1);
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

function heading(...cells) {
  console.log();
  row(...cells);
  console.log(`|${'---|'.repeat(cells.length)}`);
}

const byNoise = (design, world, shown) =>
  noises.map((noise) => shown(simulate(design, { noise, ...world }, STUDIES))).join(' / ');

console.log(`${STUDIES} studies a case. Each cell is ${noises.join(' / ')}.`);

heading('Design', 'False verdicts, %', 'Intervals that cover a shift of 1 sd, %');
for (const [name, design] of Object.entries(DESIGNS))
  row(
    name,
    byNoise(design, {}, ({ anyVerdict }) => percent(anyVerdict)),
    byNoise(design, { effect: 1 }, ({ covered }) => percent(covered)),
  );

heading(
  'Effect, with normal noise',
  'Found by 8 pairs, %',
  'Found with `max_seeds: 32`, %',
  'Its pairs on average',
);
for (const effect of [0.5, 1, 2]) {
  const [fixed, sequential] = [{}, { maxSeeds: 32 }].map((design) =>
    simulate(design, { noise: 'normal', effect }, STUDIES),
  );
  row(`${effect} sd`, percent(fixed.anyBetter), percent(sequential.anyBetter), sequential.pairs.toFixed(1));
}

heading('Where an assumption fails', 'Any verdict, %', '"Idea better", %');
for (const [name, design, world] of [
  [
    'Equal means, skewed noise, and an idea with a third of the spread: 8 pairs',
    {},
    { noise: 'skewed', ideaSpread: 1 / 3 },
  ],
  ['The same with `max_seeds: 32`', { maxSeeds: 32 }, { noise: 'skewed', ideaSpread: 1 / 3 }],
  ['An idea with three times the spread: 8 pairs', {}, { noise: 'skewed', ideaSpread: 3 }],
  ['The same with `max_seeds: 32`', { maxSeeds: 32 }, { noise: 'skewed', ideaSpread: 3 }],
  ['`protocol: reuse`, 3 configs each', { protocol: 'reuse' }, { noise: 'normal' }],
  ['`protocol: reuse`, 1 config against 9', { protocol: 'reuse', budgets: [1, 9] }, { noise: 'normal' }],
]) {
  const { anyVerdict, anyBetter } = simulate(design, world, STUDIES);
  row(name, percent(anyVerdict), percent(anyBetter));
}

const shareOf = (ideas, holds) => percent(ideas.filter(holds).length / ideas.length);
const SIZES = [{ budgets: [1, 1] }, { budgets: [1, 1], maxSeeds: 32 }];

heading('A wilder, skewed idea with an equal mean', 'Falsely "better", %', 'Of those, warned, %');
for (const ideaSpread of [3, 10])
  for (const seedSpread of [0, 1]) {
    const found = SIZES.map((design) =>
      judgedIdeas(design, { noise: 'skewed', ideaSpread, seedSpread }, STUDIES),
    );
    row(
      `${ideaSpread} times the spread, ${seedSpread ? 'with' : 'without'} noise that a pair shares`,
      found.map((ideas) => shareOf(ideas, ({ isBetter }) => isBetter)).join(' / '),
      found
        .map((ideas) =>
          shareOf(
            ideas.filter(({ isBetter }) => isBetter),
            ({ isUneven }) => isUneven,
          ),
        )
        .join(' / '),
    );
  }

heading('Healthy studies', 'Warned with no effect, %', 'Warned with an effect of 1 sd, %');
for (const [name, world] of [
  ...noises.map((noise) => [`Equal spreads, ${noise}`, { noise }]),
  ['Normal, with 3 times the spread', { noise: 'normal', ideaSpread: 3 }],
]) {
  const warned = (effect) =>
    SIZES.map((design) =>
      shareOf(judgedIdeas(design, { ...world, effect, seedSpread: 0 }, STUDIES), ({ isUneven }) => isUneven),
    ).join(' / ');
  row(name, warned(0), warned(1));
}

// A sequential interval takes fifty tests at each look, so these get a tenth of the studies.
heading("A guard's true cost", 'Held, %', 'Failed, %');
for (const [name, costlier] of [
  ['None, with a limit of 1 sd', 0],
  ['At the limit', 1],
  ['1 sd past it', 2],
]) {
  const found = SIZES.map((design) =>
    judgedIdeas({ ...design, within: 1 }, { noise: 'normal', effect: 3, costlier }, Math.ceil(STUDIES / 10)),
  );
  row(
    name,
    ...[true, false].map((state) =>
      found.map((ideas) => shareOf(ideas, ({ held }) => held === state)).join(' / '),
    ),
  );
}
