// What can be told of a study from its script alone.
import { extname } from 'node:path';
import { shellLine } from '#shared/util/text';
import { type Flag, flagsOf } from './flags.ts';
import { PythonSource, stringOf } from './python-source.ts';
import { chooseMetrics, dictKeys, printedMetrics, type Reported } from './reported.ts';

export interface Draft {
  entry: { key: 'command' | 'python' | 'track'; value: string };
  cwd?: string;
  metric?: Reported;
  selectOn?: Reported;
  /** The learning rate's config key, and the middle of its grid. */
  rate?: { key: string; middle: number };
  /** The reference comes first. They are the systems' names, or else the values of `key`. */
  systems?: { key?: string; values: string[] };
  /** The branch that the reference runs, against the working tree. */
  git?: string;
  code?: { patterns: string[]; others: string[] };
  data?: string[];
  otherNames: string[];
  otherFlags: Flag[];
  /** What was not found, and what to do about it. */
  todo: string[];
}

export const INTERPRETERS: Record<string, string> = {
  '.py': 'python',
  '.sh': 'bash',
  '.r': 'Rscript',
  '.jl': 'julia',
  '.js': 'node',
  '.mjs': 'node',
  '.cjs': 'node',
};

export const extensionOf = (path: string): string => extname(path).toLowerCase();
export const isTrack = (path: string): boolean => ['.ts', '.mts'].includes(extensionOf(path));

const USUAL_RATE = 1e-3;
// Each list is in order of preference.
const RATE_KEYS = ['lr', 'learning_rate', 'base_lr', 'init_lr', 'max_lr', 'peak_lr', 'learningrate'];
const SEED_KEYS = ['seed', 'random_seed', 'manual_seed', 'rng_seed', 'random_state'];
const SYSTEM_KEYS = 'system variant method algo algorithm optimizer optim opt model arch activation'.split(
  ' ',
);

const baselineFirst = (names: string[], fallback?: string): string[] => {
  const reference = names.includes('baseline') ? 'baseline' : fallback;
  return [...names.filter((name) => name === reference), ...names.filter((name) => name !== reference)];
};

function commandOf(script: string, flags: string[]): Draft['entry'] {
  const interpreter = INTERPRETERS[extensionOf(script)];
  const path = interpreter && !script.startsWith('-') ? script : `./${script}`;
  const program = shellLine(interpreter ? [interpreter, path] : [path]).replace(/[{}]/g, '$&$&');
  return { key: 'command', value: [program, ...flags].join(' ') };
}

function rateOf(key: string, fallback: string | undefined, todo: string[]): Draft['rate'] {
  const middle = Number(fallback?.replaceAll('_', ''));
  if (middle > 0 && Number.isFinite(middle)) return { key, middle };
  todo.push(`Found no default for ${key}, so its grid is a guess. Centre it on a rate that works.`);
  return { key, middle: USUAL_RATE };
}

function metricsOf(reported: Reported[], todo: string[]): Pick<Draft, 'metric' | 'selectOn' | 'otherNames'> {
  const { metric, selectOn } = chooseMetrics(reported);
  if (!metric) todo.push('Found no loss, accuracy or reward. Set metric to a name that the script reports.');
  const others = reported.filter(
    ({ name, extract }) => !extract && name !== metric?.name && name !== selectOn?.name,
  );
  return { metric, selectOn, otherNames: [...new Set(others.map(({ name }) => name))] };
}

function functionDraft(script: string, source: PythonSource, body: string, git?: string): Draft {
  const todo: string[] = [];
  const reads = [
    ...source.code.matchAll(/\bconfig(?:\[["'](\w+)["']\]|\.get\(["'](\w+)["'](?:,([^)]*))?\))/g),
  ].map(([, needed, optional, fallback]) => ({ key: needed ?? optional ?? '', needed, fallback }));
  const read = RATE_KEYS.flatMap((key) => reads.filter((each) => each.key === key))[0];
  const rate = read && rateOf(read.key, read.fallback, todo);
  if (!rate) todo.push('Found no learning rate, such as config["lr"], so nothing is tuned. Add a grid.');
  const missing = new Set(reads.flatMap(({ needed }) => (needed && needed !== rate?.key ? [needed] : [])));
  if (missing.size > 0)
    todo.push(`The script also reads ${[...missing].join(', ')} from config. Add values to grid.`);

  const compared = [...source.code.matchAll(/\bsystem\s*[=!]=\s*["']([^"'\n]+)["']/g)].flatMap(
    ([, name]) => name ?? [],
  );
  const names = [...new Set(compared)];
  // One name is tested for, and the other system is whatever is left.
  if (names.length === 1) names.push(names[0] === 'baseline' ? 'idea' : 'baseline');
  if (names.length === 0 && !git)
    todo.push('Found no test such as system == "idea". Make the two systems differ.');
  return {
    entry: { key: 'python', value: `${script}:run` },
    rate,
    systems: names.length > 0 ? { values: baselineFirst(names) } : undefined,
    ...metricsOf(dictKeys(body), todo),
    otherFlags: [],
    todo,
  };
}

function systemsOf({ key, choices, fallback = '' }: Flag): Draft['systems'] {
  if (choices.length < 2) return undefined;
  const values = baselineFirst(choices, stringOf(fallback)).slice(0, 2);
  return key === 'system' ? { values } : { key, values };
}

function flagDraft(script: string, source: PythonSource, git?: string): Draft {
  const todo: string[] = [];
  const flags = flagsOf(source);
  const among = (keys: string[]): Flag[] =>
    keys.flatMap((key) =>
      flags.filter((flag) => flag.spelling.startsWith('-') && flag.key.toLowerCase() === key),
    );
  const [rate] = among(RATE_KEYS);
  const [seed] = among(SEED_KEYS);
  const picker = among(SYSTEM_KEYS).find(({ key, choices }) => key === 'system' || choices.length > 1);
  // Against a branch, the edit is the idea, and a second difference would confound it.
  const system = git && picker?.key !== 'system' ? undefined : picker;
  if (picker && !system)
    todo.push(
      `Both sides leave ${picker.spelling} alone. If the idea is one of its choices, pass it from each system's grid.`,
    );

  if (!rate) todo.push('Found no learning-rate flag, so nothing is tuned. Add one to command and to grid.');
  if (!seed && !source.code.includes('PAIRGRID_SEED'))
    todo.push('Found no seed flag. Pass {seed} in command, or seed the script from PAIRGRID_SEED.');
  if (system && system.choices.length !== 2)
    todo.push(`Check that systems has the values of ${system.spelling} that you mean to compare.`);
  if (!system && !git && !source.code.includes('PAIRGRID_SYSTEM'))
    todo.push(
      'Found no flag that picks a method, so baseline and idea are the same. Make them differ under systems.',
    );
  const otherFlags = flags.filter((flag) => flag !== rate && flag !== seed && flag !== system);
  const required = otherFlags.filter((flag) => flag.required).map(({ spelling }) => spelling);
  if (required.length > 0) todo.push(`Add what the script requires to command: ${required.join(', ')}.`);

  const passed = [
    system && `${system.spelling} {${system.key}}`,
    rate && `${rate.spelling} {${rate.key}}`,
    seed && `${seed.spelling} {seed}`,
  ];
  return {
    entry: commandOf(
      script,
      passed.flatMap((words) => words ?? []),
    ),
    rate: rate && rateOf(rate.key, rate.fallback, todo),
    systems: system && systemsOf(system),
    ...metricsOf(printedMetrics(source), todo),
    otherFlags,
    todo,
  };
}

/** `script` is relative to the study's folder, with forward slashes. `git` is the branch to compare with. */
export function pythonDraft(script: string, text: string, git?: string): Draft {
  const source = new PythonSource(text);
  const [body] = source.blocks(/def run\(\s*system\b[^,]*,\s*config\b[^()]*,\s*seed\b/);
  return body === undefined ? flagDraft(script, source, git) : functionDraft(script, source, body, git);
}

/** For a script that is not read. */
export function plainDraft(script: string, git?: string): Draft {
  const nothing = { otherNames: [], otherFlags: [] };
  if (isTrack(script)) return { entry: { key: 'track', value: `./${script}` }, ...nothing, todo: [] };
  return {
    entry: commandOf(script, [...(git ? [] : ['--system {system}']), '--lr {lr}', '--seed {seed}']),
    rate: { key: 'lr', middle: USUAL_RATE },
    ...nothing,
    todo: [
      'Only Python scripts are read, so the flags in command and the grid are guesses. Make them match the script.',
      'Set metric to a name that the script prints, as in val_loss=0.12.',
    ],
  };
}
