// Composes a Hydra config from its files and their `defaults` lists, as Hydra would before any override.
import { posix } from 'node:path';
import { parse } from 'yaml';
import { isMapping, type Keys } from '../study-file/layer.ts';

export interface Composed {
  config: Keys;
  /** By group, as an override names it, the option that is chosen. */
  groups: Map<string, unknown>;
}

type Read = (path: string) => string | undefined;

const MOST_FILES = 500;

function parsed(text: string): Keys {
  try {
    const content: unknown = parse(text, { logLevel: 'silent', merge: true });
    // Through JSON, which refuses an alias that holds itself.
    return isMapping(content) ? JSON.parse(JSON.stringify(content)) : {};
  } catch {
    return {};
  }
}

function merged(under: unknown, over: unknown): unknown {
  if (!isMapping(under) || !isMapping(over)) return over;
  const laid = Object.entries(over).map(([key, value]) => [key, merged(under[key], value)]);
  return { ...under, ...Object.fromEntries(laid) };
}

/** Its keys, from the top of the config. `outer` is what a relative one starts from. */
function packageOf(written: string, outer: string[], group: string): string[] {
  const parts = written.replace('_group_', `_global_.${group}`).split(/[./]/);
  const inner = parts.filter((part) => !['', '_global_', '_here_'].includes(part));
  return parts[0] === '_global_' ? inner : [...outer, ...inner];
}

/** `overrides` gains those that the files make. */
function compose(read: Read, name: string, overrides: Map<string, unknown>): Composed {
  const composed: Composed = { config: {}, groups: new Map() };
  let files = 0;

  function load(path: string, place: string[], isPlaced: boolean): void {
    const text = files++ < MOST_FILES && (read(`${path.replace(/\.yaml$/, '')}.yaml`) ?? read(path));
    if (!text) return;
    const folder = posix.dirname(path);
    const header = /^(?:\s*#.*\n)*?\s*#\s*@package\s+(\S+)/.exec(text)?.[1];
    const own = header && !isPlaced ? packageOf(header, [], folder) : place;
    const { defaults, ...content } = parsed(text);
    const entries: unknown[] = Array.isArray(defaults) ? defaults : [];
    for (const entry of entries.includes('_self_') ? entries : [...entries, '_self_']) {
      if (entry === '_self_') {
        const nested = own.reduceRight<Keys>((inner, key) => ({ [key]: inner }), content);
        composed.config = merged(composed.config, nested) as Keys;
      } else if (isMapping(entry)) {
        for (const [key, option] of Object.entries(entry)) loadGroup(key, option, folder, own);
      } else {
        const [file = '', to] = String(entry).split('@');
        const inner = packageOf(to ?? posix.dirname(file), own, folder);
        load(posix.join(file.startsWith('/') ? '.' : folder, file), inner, to !== undefined);
      }
    }
  }

  function loadGroup(key: string, written: unknown, folder: string, outer: string[]): void {
    const [name = '', to] = key.replace(/^((optional|override) +)+/, '').split('@');
    const group = posix.join(name.startsWith('/') ? '.' : folder, name);
    const place = packageOf(to ?? name, outer, group);
    const id = place.join('/') === group ? group : `${group}@${place.join('.') || '_global_'}`;
    if (/\boverride /.test(key)) {
      if (!overrides.has(id)) overrides.set(id, written);
      return;
    }
    const option = overrides.has(id) ? overrides.get(id) : written;
    composed.groups.set(id, option);
    for (const each of [option ?? []].flat()) load(`${group}/${String(each)}`, place, to !== undefined);
  }

  load(name, [], false);
  return composed;
}

/** `read` takes a path within the config folder. `chosen` are the groups' options that the command gives. */
export function composeConfig(read: Read, name: string, chosen: Record<string, string> = {}): Composed {
  const overrides = new Map<string, unknown>(Object.entries(chosen));
  // An override comes after the entry that it replaces, so the first pass only finds them.
  compose(read, name, overrides);
  return compose(read, name, overrides);
}

/** Each value that is no mapping, by its dotted path. */
export const leavesOf = (config: Keys, start = ''): [string, unknown][] =>
  Object.entries(config).flatMap(([key, value]): [string, unknown][] =>
    isMapping(value) ? leavesOf(value, `${start}${key}.`) : [[start + key, value]],
  );
