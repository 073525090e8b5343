// The placeholders in a command's words: {system}, {seed} and each config key. {{ and }} are braces.
import type { Config } from './config.ts';

const TOKEN = /\{\{|\}\}|\{([^{}]*)\}|\{/g;

/** The names between braces. A brace that is never closed gives ''. */
export const placeholdersOf = (words: readonly string[]): string[] =>
  words.flatMap((word) =>
    [...word.matchAll(TOKEN)]
      .filter(([token]) => token !== '{{' && token !== '}}')
      .map(([, name]) => name ?? ''),
  );

/** Text as it is, and anything else as JSON, in which a float is still a float. */
export const argumentText = (literal: string): string =>
  literal.startsWith('"') ? JSON.parse(literal) : literal;

/** A value is put in once and never read again, so it can neither split a word nor act as a placeholder. */
export function fillPlaceholders(
  words: readonly string[],
  shard: { system: string; config: Config; seed: number },
): string[] {
  const values = new Map(Object.entries(shard.config).map(([key, literal]) => [key, argumentText(literal)]));
  values.set('system', shard.system).set('seed', String(shard.seed));
  return words.map((word) =>
    word.replace(TOKEN, (token, name: string | undefined) =>
      name === undefined ? token.charAt(0) : (values.get(name) ?? token),
    ),
  );
}
