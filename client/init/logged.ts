// The names that a script hands to Lightning's `log` or to TensorBoard.
import { type Flag, flagRead } from './flags.ts';
import type { Launch } from './launch.ts';
import { argument, type Call, keyword, type PythonSource, stringOf } from './python-source.ts';
import { dictKeys, named, type Reported } from './reported.ts';

const SPLIT = /["']((?:train(?:ing)?|val|valid|validation|dev|eval|test)[_/]?)["']/gi;
const FIELD = /\{[^{}]*\}|%s/g;

/** The flag, off by default, without which the code at that offset does not run. */
export function switchAbove({ program, flags }: Launch, at: number): Flag | undefined {
  const conditions = program
    .linesAround(at)
    .flatMap((line) => /\b(?:el)?if (.*?)(?::$| else\b)/.exec(line)?.[1] ?? []);
  return conditions
    .filter((condition) => !/\bor\b/.test(condition))
    .flatMap((condition) => condition.split(/\band\b/))
    .flatMap((test) => flagRead(test.replace(/\bis not None\b/, '').trim(), flags) ?? [])
    .find(({ fallback = 'None', required }) => !required && /^(False|None|""|'')$/.test(fallback));
}

/** A name such as f"{stage}_loss" stands for one for each split that the code spells out. */
function namesOf(program: PythonSource, expression: string): string[] {
  const template = expression
    .replace(/(["'])\s*(\.format\(|%\s).*$/s, '$1')
    .replace(/^[\w.]+\s*\+\s*(["'])/, '$1{}')
    .replace(/(["'])\s*\+\s*[\w.]+$/, '{}$1');
  const text = stringOf(template);
  const fields = text?.match(FIELD) ?? [];
  if (text === undefined || fields.length === 0) return text ? [text] : [];
  if (fields.length > 1 || !/^(%s|\{\})$|stage|split|phase|mode|prefix|set|step/.test(fields[0] ?? ''))
    return [];
  const isJoined = /[_/]\0|\0[_/]/.test(text.replace(FIELD, '\0'));
  const splits = [...program.code.matchAll(SPLIT)].flatMap(([, split = '']) =>
    /[_/]$/.test(split) === isJoined ? [] : split,
  );
  return [...new Set(splits)].map((split) => text.replace(FIELD, split));
}

/** Of a dict that is written out, or that a variable was given. */
export function keysOf(program: PythonSource, expression: string): string[] {
  const dicts = /^\w+$/.test(expression) ? program.assignments(expression) : [expression];
  return dicts.flatMap((dict) => [
    ...dictKeys(dict).map(({ name }) => name),
    ...[...dict.matchAll(/[{,]\s*(f(["'])[^"'\n]+\2)\s*:/g)].flatMap(([, key = '']) => namesOf(program, key)),
  ]);
}

/** Lightning gives a value that is logged both by step and by epoch two names. */
function lightningSuffix(hook: string, { args }: Call): string {
  const onStep = keyword(args, 'on_step') ?? String(hook === 'training_step');
  const onEpoch = keyword(args, 'on_epoch') ?? String(hook !== 'training_step');
  return /^true$/i.test(onStep) && /^true$/i.test(onEpoch) ? '_epoch' : '';
}

function lightningNames({ program }: Launch): (Call & { names: string[] })[] {
  const isTested = program.skeleton.includes('.test(');
  const calls = (callee: RegExp, names: (args: string[]) => string[]): (Call & { names: string[] })[] =>
    program.placedCalls(callee).map((call) => {
      const hook =
        program.linesAround(call.at).flatMap((line) => /^def (\w+)/.exec(line)?.[1] ?? [])[0] ?? '';
      const logged = keyword(call.args, 'logger') === 'False' ? [] : names(call.args);
      return {
        ...call,
        names: logged
          .filter((name) => isTested || !/(^|[^a-z])test/i.test(`${hook} ${/^val/.test(hook) ? '' : name}`))
          .map((name) => name + lightningSuffix(hook, call)),
      };
    });
  return [
    ...calls(/\b(?:self|pl_module|fabric)\.log/, (args) => namesOf(program, argument(args, 0, 'name') ?? '')),
    ...calls(/\.log_dict/, (args) => keysOf(program, argument(args, 0, 'dictionary') ?? '')),
  ];
}

const unlessOff = (launch: Launch, calls: (Call & { names: string[] })[]): string[] =>
  calls.flatMap(({ at, names }) => (switchAbove(launch, at) ? [] : names));

export const lightningMetrics = (launch: Launch): Reported[] =>
  unlessOff(launch, lightningNames(launch)).map(named);

/** `writer` is the variable whose calls count. By default, all do. */
export function scalarNames(launch: Launch, writer?: string): string[] {
  const { program } = launch;
  const start = writer === undefined ? '' : `\\b${writer}`;
  const single = program
    .placedCalls(new RegExp(`${start}\\.add_scalar|\\bsummary\\.scalar`))
    .map((call) => ({ ...call, names: namesOf(program, argument(call.args, 0, 'tag', 'name') ?? '') }));
  // Each key gets a folder of its own, whose name then goes before the tag.
  const grouped = program.placedCalls(new RegExp(`${start}\\.add_scalars`)).map((call) => ({
    ...call,
    names: namesOf(program, argument(call.args, 0, 'main_tag') ?? '').flatMap((tag) =>
      keysOf(program, argument(call.args, 1, 'tag_scalar_dict') ?? '').map(
        (key) => `${tag.replaceAll('/', '_')}_${key} ${tag}`,
      ),
    ),
  }));
  return unlessOff(launch, [...single, ...grouped]);
}
