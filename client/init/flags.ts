// The command-line flags that a Python script declares with argparse, click or a dataclass.
import { keyword, type PythonSource, stringOf, stringsIn } from './python-source.ts';

export interface Flag {
  /** As it is typed, such as `--learning-rate`. A positional argument has no dashes. */
  spelling: string;
  /** As a config key, such as `learning_rate`. */
  key: string;
  /** Python source. */
  fallback: string | undefined;
  choices: string[];
  required: boolean;
}

const keyOf = (spelling: string): string => spelling.replace(/^-+/, '').replace(/\W/g, '_');

/** Nothing unless every choice is written out. */
function choicesIn(expression = ''): string[] {
  const list = /^(?:[\w.]*Choice\(\s*|[\w.]*Literal)?[[({]((?:\s*(?:"[^"]*"|'[^']*')\s*,?)+)\s*[\])}]/.exec(
    expression,
  );
  return [...new Set(stringsIn(list?.[1] ?? ''))];
}

function declaredFlag(args: string[]): Flag[] {
  const names = args.flatMap((argument) => stringOf(argument) ?? []);
  const spelling = names.find((name) => name.startsWith('--')) ?? names[0];
  if (!spelling || !/^[\w./-]+$/.test(spelling)) return [];
  const fallback = keyword(args, 'default');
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

/** The fields of the dataclass that is handed to tyro. */
function dataclassFlags(source: PythonSource): Flag[] {
  const name = source.calls(/\btyro\.cli/)[0]?.[0] ?? '';
  const [body] = /^\w+$/.test(name) ? source.blocks(new RegExp(`class ${name}\\b`)) : [];
  const indent = /^[ \t]+(?=\S)/m.exec(body ?? '')?.[0];
  if (!body || !indent) return [];
  const withoutDocstrings = body.replace(/("""|''')[\s\S]*?\1/g, '');
  const fields = withoutDocstrings.matchAll(
    new RegExp(`^${indent}([a-zA-Z]\\w*) *:([^=\\n]+)(?:=(.+))?$`, 'gm'),
  );
  return [...fields].map(([, key = '', type = '', fallback]) => ({
    spelling: `--${key.replaceAll('_', '-')}`,
    key,
    fallback: fallback?.trim(),
    choices: choicesIn(type.trim()),
    required: fallback === undefined,
  }));
}

export function flagsOf(source: PythonSource): Flag[] {
  const declared = source.calls(/\.add_argument|@(?:click\.)?(?:option|argument)/).flatMap(declaredFlag);
  return [...new Map([...declared, ...dataclassFlags(source)].map((flag) => [flag.spelling, flag])).values()];
}
