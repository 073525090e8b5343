import { describe, expect, it } from 'vitest';
import { compared } from '../../test/support/compared.ts';

const LOSS = { metric: 'loss' };
const REFUSAL = /steps of one run.*one row for each run.*--rows-are-runs/;
/** Fixed, and as good as random: from -0.5 to 0.5. */
const noise = (index, stream) =>
  (Math.abs(Math.sin(index * 12.9898 + stream * 78.233) * 43758.5453) % 1) - 0.5;
const curve = (index, system, wobble = 0.01) =>
  (2 + (6 - system) / (index + 1) + wobble * noise(index, system)).toFixed(4);
const flat = (index, system) => (2 + 0.1 * noise(index, system)).toFixed(4);
const rows = (length, line) => Array.from({ length }, (_, index) => line(index)).flat();
const wide = (name, label, score = curve, length = 20) => [
  `${name},baseline,idea`,
  ...rows(length, (index) => `${label(index)},${score(index, 0)},${score(index, 1)}`),
];
const long = (header, line, length = 12) => [
  header,
  ...['baseline', 'idea'].flatMap((name, system) => rows(length, (index) => line(name, index, system))),
];
const bare = (lines) => lines.map((line) => line.replace(/^[^,]*,/, ''));
const hundreds = (index) => 100 * (index + 1);
const pairs = (lines, flags = LOSS) => compared(lines, flags).bench_report.comparison.n_pairs;

describe('the steps of one run are refused', () => {
  it.each([
    'Step',
    '_step',
    'trainer/global_step',
    'globalStep',
    'Epoch',
    'iteration',
    'Tokens (B)',
    'num_input_tokens_seen',
    'total_timesteps',
    'episode',
    'Relative Time (Process)',
    'time (s)',
  ])('under %s, even on a plateau', (name) => {
    expect(() => compared(wide(name, hundreds, flat), LOSS)).toThrow(REFUSAL);
  });

  it.each(
    Object.entries({
      "W&B's chart": [
        '"Step","baseline - loss","baseline - loss__MIN","idea - loss","idea - loss__MIN"',
        ...rows(9, (i) => [i, curve(i, 0), curve(i, 0), curve(i, 1), curve(i, 1)].join()),
      ],
      "TensorBoard's export": [
        'Wall time,Step,Value',
        ...rows(9, (i) => [1.7e9 + 31 * i + noise(i, 0), 50 * i, curve(i, 0)].join()),
      ],
      "Lightning's metrics.csv": [
        'epoch,step,train_loss,val_loss',
        ...rows(5, (i) => [`${i},${50 * i + 49},${curve(i, 0)},`, `${i},${50 * i + 49},,${curve(i, 1)}`]),
      ],
      "MLflow's history": long('run_id,key,value,step,timestamp', (name, i, system) =>
        [name, 'loss', curve(i, system), i, 1.7e12 + i].join(),
      ),
      'JSON Lines': rows(9, (i) => JSON.stringify({ step: i, baseline: curve(i, 0), idea: curve(i, 1) })),
      'a long table': long('method,epoch,loss', (name, i, system) => [name, i, flat(i, system)].join()),
      'many data sets': wide('dataset,epoch', (i) => `set${i >> 2},${i % 4}`, flat, 40),
      'three epochs': wide('epoch', (i) => i + 1, curve, 3),
      'steps that double': wide('step', (i) => 2 ** i, flat, 6),
      'the last step first': wide('step', (i) => 2000 - 100 * i, flat),
      'shuffled steps': wide('step', (i) => (7 * i) % 20, flat),
      'a resumed run': wide('step', (i) => hundreds(i < 12 ? i : i - 4), flat),
      'a fixed seed': wide('seed,step', (i) => `42,${hundreds(i)}`),
      'an id for each row': wide('id,step', (i) => `${i},${hundreds(i)}`),
      checkpoints: wide('name', (i) => `checkpoint-${hundreds(i)}`, flat),
      "Lightning's checkpoints": wide('checkpoint', (i) => `epoch=${i}-step=${hundreds(i)}.ckpt`, flat),
      'checkpoints with scores': wide('name', (i) => `epoch=${i}-val_loss=${flat(i, 0)}.ckpt`, flat),
      'numbered weights': wide('model', (i) => `model_${`${5000 * i}`.padStart(7, 0)}.pth`, flat),
      'weights one by one': wide('model', (i) => `model_${i}.pth`),
      'paths of checkpoints': wide('path', (i) => `runs/gpt2/checkpoint-${hundreds(i)}`, flat),
      'steps after their number': wide('file', (i) => `rl_model_${hundreds(i)}_steps.zip`, flat),
      'the checkpoints of two runs': wide('name', (i) => `s${+(i > 9)}/iter_${hundreds(i % 10)}.pt`, flat),
      'a last checkpoint': wide('name', (i) => (i ? `ckpt-${hundreds(i)}` : 'last.ckpt'), flat),
      'thousands as k': wide('steps', (i) => `${i + 1}k`, flat),
      'iterations one by one': wide('iteration', (i) => i, curve, 6),
      'uneven seconds': wide('seconds', (i) => (30 * i + 20 * noise(i, 3)).toFixed(1)),
      'times of day': wide('timestamp', (i) => `2024-05-01 10:${10 + i}:00`),
      'an unnamed index': wide('', (i) => i),
      'an unnamed index of steps': wide('', hundreds),
      'a name in another language': wide('Schritt', hundreds),
      'no step column': bare(wide('', (i) => i, curve, 10)),
      'no step column, and noise': bare(wide('', String, (i, system) => curve(i / 8, system, 0.6), 60)),
    }),
  )('in %s', (_, lines) => {
    expect(() => compared(lines, LOSS)).toThrow(REFUSAL);
  });

  it.each([
    [wide('step', hundreds, flat), 'step'],
    [long('method,iteration,loss', (name, i, system) => [name, i, curve(i, system)].join()), 'iteration'],
    [
      long('method,seed,epoch,loss', (name, i) => [name, i % 3, i >> 2, flat(i, 0)].join()),
      ['seed', 'epoch'],
    ],
    [
      long('method,seed,iter,loss', (name, i) => [name, i % 2, i >> 1, curve(i >> 1, 0)].join()),
      ['seed', 'iter'],
    ],
  ])('even when --seed-column names them (%#)', (lines, seedColumn) => {
    expect(() => compared(lines, { ...LOSS, seedColumn })).toThrow(REFUSAL);
  });

  it('unless the user insists, which the report records', () => {
    const report = compared(wide('step', hundreds), { ...LOSS, rowsAreRuns: true });
    expect(report.bench_report.comparison.n_pairs).toBe(20);
    expect(report.how_to_run).toMatch(/ --rows-are-runs$/);
  });
});

describe('real runs are not refused', () => {
  const skewed = rows(20, (i) => 2 - Math.log(0.5 + noise(i, 5))).sort((a, b) => b - a);
  const sorted = (i, system) => (skewed[i] + 0.02 * system * noise(i, 1)).toFixed(4);

  it.each(
    Object.entries({
      'seeds 100, 200 and 300': wide('seed', hundreds),
      'such seeds as an index': wide('', hundreds, flat),
      "each seed's best checkpoint": wide('checkpoint', (i) => `seed${i}/step=${hundreds(i)}.ckpt`, flat),
      'weights named by seed': wide('name', (i) => `model_seed${hundreds(i)}.pth`, flat),
      'numbered models': wide('name', (i) => `model_${i}.pth`, flat),
      folds: wide('fold', (i) => i),
      'data sets in order of score': wide('dataset', (i) => `set${i}`),
      'rows sorted by a skewed score': bare(wide('', String, sorted)),
      'those with a new index': wide('', String, sorted),
      'evenly rising scores': wide('', String, (i, system) => 60 + 2 * i + system + noise(i, system)),
      'repeats called iterations': wide('iteration', (i) => i + 1, flat),
      'repeats on data sets of rising score': wide(
        'dataset,iteration',
        (i) => `set${i % 10},${Math.floor(i / 10)}`,
        (i, system) => (i % 10) + noise(i, system),
      ),
      'unnumbered repeats on data sets': wide(
        'dataset',
        (i) => `set${i >> 2}`,
        (i, system) => curve(i >> 2, system, 0.1),
      ),
      'a time for each run': wide('timestamp', (i) => `2024-05-01 10:${10 + i}:00`, flat),
      'a constant step': wide('step', () => 4000, flat),
      "each run's last epoch": wide('epoch', (i) => Math.round(30 + 20 * noise(i, 4)), flat),
      'seeds whose last steps rise': wide('step,seed', (i) => `${hundreds(i)},${i}`),
      'data sets with their own budgets': wide('dataset,epochs', (i) => `set${i},${hundreds(i)}`),
      'a long table with last steps': long(
        'method,seed,_step,loss',
        (name, i, system) => [name, i, hundreds(i), curve(i, system)].join(),
        20,
      ),
    }),
  )('with %s', (_, lines) => {
    expect(pairs(lines)).toBe(20);
  });

  it('where steps are the score', () => {
    const lines = ['baseline_steps,idea_steps', ...rows(8, (i) => `${hundreds(i)},${hundreds(i) - 50}`)];
    expect(pairs(lines, { baseline: 'baseline_steps', idea: ['idea_steps'], goal: 'minimize' })).toBe(8);
  });
});
