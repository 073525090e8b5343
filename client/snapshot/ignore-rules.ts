// The .gitignore and .pairgridignore rules that apply inside a study's folder.
import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { MiB } from '#shared/model/limits';
import { readTextFile } from '#shared/node/text-file';

interface RuleFile {
  /** The folder that its patterns are relative to. */
  base: string;
  patterns: Ignore;
}

/** Outermost first. */
export type IgnoreRules = readonly RuleFile[];

function readRules(base: string, names: string[]): RuleFile[] {
  const files = names.map((name) => join(base, name)).filter(existsSync);
  return files.map((file) => ({
    base,
    patterns: ignore({ ignorecase: false }).add(readTextFile(file, MiB)),
  }));
}

export const withRulesOf = (rules: IgnoreRules, folder: string): IgnoreRules => [
  ...rules,
  ...readRules(folder, ['.gitignore', '.pairgridignore']),
];

/** As in git, the innermost file that has an opinion decides. */
export function isIgnored(rules: IgnoreRules, path: string, isFolder: boolean): boolean {
  for (const { base, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(
      relative(base, path).replaceAll(sep, '/') + (isFolder ? '/' : ''),
    );
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Those of the repository around the folder, from its root down to the folder's parent. */
export function rulesAbove(folder: string): IgnoreRules {
  const chain = [folder];
  for (let inner = folder; !existsSync(join(inner, '.git')); inner = dirname(inner)) {
    if (dirname(inner) === inner) return [];
    chain.unshift(dirname(inner));
  }
  const rules = chain.slice(0, -1).reduce(withRulesOf, readRules(chain[0] ?? folder, ['.git/info/exclude']));
  // A study in an ignored scratch folder would otherwise have no files at all.
  return chain.length > 1 && isIgnored(rules, folder, true) ? [] : rules;
}
