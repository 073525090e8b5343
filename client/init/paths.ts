// Works out where a Python expression has a script write, as far as its literals and its flags' defaults tell.
import { posix } from 'node:path';
import { type Flag, flagRead, passing } from './flags.ts';
import { type Launch, RUN_FOLDER } from './launch.ts';
import { PythonSource, stringOf } from './python-source.ts';

export interface WrittenPath {
  /** From where the command runs, with `*` for each part that only a run would tell. */
  pattern: string;
  /** The flags that the command must set for that, each with its words. */
  passed: Map<Flag, string>;
}

const UNKNOWN = '*';
/** Stands for the absolute path of the folder that the command starts in. */
const START = '/\0';
const MOST_STEPS = 12;
/** Any other flag is one that a study may vary. */
const FOLDER_KEY = /^(?!.*(data|cache))(.*(dir|directory|folder)|(logs?|save|out|output)(_?path)?)$/i;

export const isOutside = (path: string): boolean => /^([/~]|[a-z]:|\.\.(\/|$))/i.test(path);

/** As Python joins them: an absolute part starts again. */
const joined = (parts: string[]): string =>
  parts
    .slice(
      Math.max(
        0,
        parts.findLastIndex((part) => part.startsWith('/')),
      ),
    )
    .join('/');

export function writtenPath(expression: string, { program, flags, movesTo = '.' }: Launch): WrittenPath {
  const passed = new Map<Flag, string>();

  function flagValue(flag: Flag, seen: string[]): string {
    if (!FOLDER_KEY.test(flag.key)) return UNKNOWN;
    const value = evaluate(flag.fallback ?? 'None', seen);
    const isUnset = /^(None|""|'')$/.test(flag.fallback ?? 'None');
    if (!isUnset && (!isOutside(value) || value.startsWith(START))) return value;
    passed.set(flag, passing(flag, RUN_FOLDER));
    return RUN_FOLDER;
  }

  function nameValue(name: string, seen: string[]): string {
    const [assigned, ...others] = seen.includes(name) ? [] : program.assignments(name);
    if (assigned) return others.length > 0 ? UNKNOWN : evaluate(assigned, [...seen, name]);
    const flag = flagRead(name, flags);
    return flag ? flagValue(flag, [...seen, name]) : UNKNOWN;
  }

  /** Its fields are an f-string's, `format`'s, or the interpolations of a Hydra config. */
  const filled = (text: string, seen: string[]): string =>
    text.replace(/(\$?)\{((?:[^{}]|\{[^{}]*\})*)\}|%[\d.]*[a-zA-Z]/g, (_, dollar, field = '') =>
      evaluate(dollar && !field.includes(':') ? `cfg.${field}` : field, seen),
    );

  function evaluate(written: string, seen: string[]): string {
    if (seen.length > MOST_STEPS) return UNKNOWN;
    const source = new PythonSource(written.trim());
    const each = (parts: string[]): string[] => parts.map((part) => evaluate(part, seen));
    const [terms, parts] = [source.split('+'), source.split('/')];
    if (/\s(if|or)\s/.test(source.skeleton)) return UNKNOWN;
    if (terms.length > 1) return each(terms).join('');
    if (parts.length > 1) return joined(each(parts));
    const literal = /^[rf]?"+(?=$|\.format\(|\s*%)/.exec(source.skeleton)?.[0];
    if (literal) return filled(stringOf(source.code.slice(0, literal.length)) ?? UNKNOWN, seen);
    if (/\b(runtime\.output_dir|run\.dir)$/.test(source.code)) return `${START}/${RUN_FOLDER}`;
    if (/\bruntime\.cwd$|\bget_original_cwd\(\)$/.test(source.code)) return START;
    if (/^(os\.getcwd|Path\.cwd)\(\)$/.test(source.code)) return '.';
    const [args] = source.calls(/^(?:[\w.]*\bjoin|(?:pathlib\.)?Path|str)/);
    if (args && !/\)\./.test(source.skeleton)) return joined(each(args));
    return /^[a-z_][\w.]*$/i.test(source.code) ? nameValue(source.code, seen) : UNKNOWN;
  }

  const path = evaluate(expression, []);
  const fromStart = path.startsWith(START) ? `.${path.slice(START.length)}` : path;
  const isPlaced = path !== fromStart || isOutside(path) || path.startsWith(UNKNOWN);
  return { pattern: posix.join(isPlaced ? '' : movesTo, fromStart).replace(/(?<=.)\/$/, ''), passed };
}

/** The folder that holds all that a pattern may match. It is `.` where not even the first part is known. */
export const knownFolder = (pattern: string): string => pattern.replace(/(^|\/)[^/]*[*?[{].*/s, '') || '.';
