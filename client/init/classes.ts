// The settings that a Python class declares: a dataclass's fields, or the parameters of its `__init__`.
import { keyword, PythonSource } from './python-source.ts';

export interface Field {
  name: string;
  /** These three are Python source. */
  type: string;
  fallback: string | undefined;
  choices?: string;
}

const bodyOf = (program: PythonSource, name: string): PythonSource =>
  new PythonSource(/^\w+$/.test(name) ? (program.blocks(new RegExp(`class ${name}\\b`))[0] ?? '') : '');

function fieldOf(declaration: string): Field[] {
  const [, name, type = '', value] = /^([a-zA-Z]\w*) *(?::([^=]+))?(?:=(.+))?$/s.exec(declaration) ?? [];
  if (!name) return [];
  const field = { name, type: type.trim(), fallback: value?.trim() };
  const [args] = new PythonSource(field.fallback ?? '').calls(/^(?:dataclasses\.)?field|^HfArg/);
  if (!args) return [field];
  if (keyword(args, 'init') === 'False') return [];
  const choices = /["']choices["']\s*:\s*(.*)/s.exec(keyword(args, 'metadata') ?? '')?.[1];
  return [{ ...field, fallback: keyword(args, 'default') ?? keyword(args, 'default_factory'), choices }];
}

/** The class, and then all that it inherits from, as they are spelled. */
export function lineageOf(program: PythonSource, name: string): string[] {
  const names = new Set([name]);
  for (const each of names) {
    const [bases = []] = /^\w+$/.test(each) ? program.calls(new RegExp(`\\bclass ${each}`)) : [];
    for (const base of bases) names.add(base);
  }
  return [...names];
}

/** With those that it inherits from the program's other classes. */
export function fieldsOf(program: PythonSource, name: string): Field[] {
  const fields = lineageOf(program, name)
    .reverse()
    .flatMap((each) => {
      const body = bodyOf(program, each);
      const indent = /^[ \t]+(?=\S)/m.exec(body.skeleton)?.[0] ?? '';
      const starts = body.skeleton.matchAll(new RegExp(`^${indent}[a-zA-Z]\\w* *: *\\S`, 'gm'));
      return [...starts].flatMap(({ index }) => fieldOf(body.split('\n', index)[0] ?? ''));
    });
  return [...new Map(fields.map((field) => [field.name, field])).values()];
}

export const parametersOf = (program: PythonSource, name: string): Field[] =>
  (bodyOf(program, name).calls(/\bdef __init__/)[0] ?? []).slice(1).flatMap(fieldOf);
