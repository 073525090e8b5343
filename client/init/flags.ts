// The command-line flags that a Python script declares with argparse, click, a dataclass or its own globals.
import { type Field, fieldsOf } from './classes.ts';
import { keyword, type PythonSource, stringOf, stringsIn } from './python-source.ts';

export interface Flag {
  /** As it is typed, such as `--learning-rate`, or `model.lr=` where the value is joined on. A positional argument has neither. */
  spelling: string;
  /** As a config key, such as `learning_rate`. */
  key: string;
  /** Python source. */
  fallback: string | undefined;
  choices: string[];
  required: boolean;
}

export const isNamed = ({ spelling }: Flag): boolean => /^-|=$/.test(spelling);

/** The words of a command that give it that value. */
export const passing = ({ spelling }: Pick<Flag, 'spelling'>, value: string): string =>
  spelling.endsWith('=') ? spelling + value : `${spelling} ${value}`;

/** The flag that an expression such as `args.log_dir` or `cfg.train.log_dir` reads. */
export function flagRead(expression: string, flags: readonly Flag[]): Flag | undefined {
  const path = /^(?:self\.)?\w+\.([\w.]+)$/.exec(expression)?.[1];
  return flags.find(({ spelling }) => spelling.replace(/^[-+]+|=$/g, '').replaceAll('-', '_') === path);
}

/** Of those with one spelling, the last. */
export const distinctFlags = (flags: readonly Flag[]): Flag[] => [
  ...new Map(flags.map((flag) => [flag.spelling, flag])).values(),
];

const keyOf = (spelling: string): string => spelling.replace(/^-+/, '').replace(/\W/g, '_');

/** Nothing unless every choice is written out. */
function choicesIn(expression = ''): string[] {
  const list = /^(?:[\w.]*Choice\(\s*|[\w.]*Literal)?[[({]((?:\s*(?:"[^"]*"|'[^']*')\s*,?)+)\s*[\])}]/.exec(
    expression,
  );
  return [...new Set(stringsIn(list?.[1] ?? ''))];
}

function declaredFlag(args: string[]): Flag[] {
  const names = args.flatMap((each) => stringOf(each) ?? []);
  const spelling = names.find((name) => name.startsWith('--')) ?? names[0];
  if (!spelling || !/^[\w./-]+$/.test(spelling)) return [];
  const isSwitch = /store_true/.test(keyword(args, 'action') ?? '') || keyword(args, 'is_flag') === 'True';
  const fallback = keyword(args, 'default') ?? (isSwitch ? 'False' : undefined);
  const optional =
    spelling.startsWith('-') || fallback !== undefined || /[?*]/.test(keyword(args, 'nargs') ?? '');
  return [
    {
      spelling,
      key: keyOf(spelling),
      fallback,
      choices: choicesIn(keyword(args, 'choices') ?? keyword(args, 'type')),
      required: !optional || keyword(args, 'required') === 'True',
    },
  ];
}

export const fieldFlag = ({ name, type, fallback, choices }: Field, spelling: string): Flag => ({
  spelling,
  key: name,
  fallback,
  choices: choicesIn(choices ?? type),
  required: fallback === undefined,
});

/** As in nanoGPT, where a file that the script executes sets its globals from the arguments. */
function globalFlags({ code }: PythonSource): Flag[] {
  const end = code.search(/^exec\(open\(["'][^"']*configurator\.py/m);
  const settings = code.slice(0, Math.max(0, end)).matchAll(/^([a-z]\w*) *= *([^[\n]+)$/gm);
  return [...settings].map(([, name = '', fallback]) =>
    fieldFlag({ name, type: '', fallback: fallback?.trim() }, `--${name}=`),
  );
}

/** `program` has the classes, which may be in another file than `source`. */
export function flagsOf(source: PythonSource, program: PythonSource): Flag[] {
  const declared = source.calls(/\.add_argument|@(?:click\.)?(?:option|argument)/).flatMap(declaredFlag);
  const fields = fieldsOf(program, source.calls(/\btyro\.cli/)[0]?.[0] ?? '').map((field) =>
    fieldFlag(field, `--${field.name.replaceAll('_', '-')}`),
  );
  return distinctFlags([...declared, ...fields, ...globalFlags(source)]);
}
