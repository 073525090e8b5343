// Finds a column or a system by the name that the user typed, and lists the choices when that fails.
import { InputError } from '#shared/util/errors';
import { didYouMean } from '#shared/util/suggest';
import { clip, formatCount } from '#shared/util/text';

const MOST_LISTED = 12;

/** What W&B, MLflow and nested JSON put before a name. */
export const CONFIG_PREFIX = /^(config|params?|hparams)[./:]/i;
export const METRIC_PREFIX = /^(metrics?|summary)[./:]/i;
export const TAG_PREFIX = /^tags?[./:]/i;

export const folded = (name: string): string => name.normalize('NFKC').trim().toLowerCase();

export const unprefixed = (name: string): string =>
  name.replace(CONFIG_PREFIX, '').replace(METRIC_PREFIX, '').replace(TAG_PREFIX, '');

/** `params.randomSeed` and `Random Seed` are both `random_seed`. */
export const plainName = (name: string): string =>
  folded(unprefixed(name).replace(/([a-z])([A-Z])/g, '$1_$2')).replace(/[\s_./-]+/g, '_');

/** `a, b and c`, cut short where there are many. */
export function listed<Item>(items: readonly Item[], describe: (item: Item) => string = String): string {
  const shown = items.slice(0, MOST_LISTED).map((item) => clip(describe(item), 80));
  const rest = items.length - shown.length;
  const last = rest > 0 ? `${formatCount(rest)} more` : shown.pop();
  return shown.length > 0 ? `${shown.join(', ')} and ${last}` : (last ?? 'none');
}

export interface Named {
  name: string;
}

export const listedNames = (items: readonly Named[]): string => listed(items, ({ name }) => name || '""');

/** The first list that has anything in it. Each is made only if those before it are empty. */
export function firstFilled<Item>(...lists: (() => Item[])[]): Item[] {
  for (const list of lists) {
    const items = list();
    if (items.length > 0) return items;
  }
  return [];
}

/** Those that `typed` can mean, by the strictest reading that fits any. */
export function matching<Item extends Named>(items: readonly Item[], typed: string): Item[] {
  const alike = (form: (name: string) => string) => (): Item[] =>
    items.filter(({ name }) => form(name) === form(typed));
  return firstFilled(
    alike((name) => name),
    alike(folded),
    alike((name) => folded(unprefixed(name))),
    // pandas writes 2 as 2.0 in a column that has a gap.
    alike((name) => name.replace(/^(-?\d+)[.,]0$/, '$1')),
    // Punctuation tells numbers apart: -1.5 is not 1-5.
    () => (/\p{L}/u.test(typed) ? alike(plainName)() : []),
  );
}

/** The one item that the value of `flag` names. */
export function named<Item extends Named>(
  items: readonly Item[],
  typed: string,
  flag: string,
  kind: string,
): Item {
  const matches = matching(items, typed);
  const [match] = matches;
  if (match && matches.length === 1) return match;
  if (match) {
    const fix = matches.every(({ name }) => name === match.name)
      ? 'Rename all but one'
      : 'Give its exact name';
    throw new InputError(`${flag} "${typed}" fits several ${kind}s: ${listedNames(matches)}. ${fix}.`);
  }
  const hint = didYouMean(
    typed,
    items.flatMap(({ name }) => name || []),
  );
  throw new InputError(`${flag} "${typed}" is not among the ${kind}s: ${listedNames(items)}. ${hint}`);
}

/** The only candidate; else a refusal that lists them, or all the `choices` if there is no candidate. */
export function only<Item extends Named>(
  candidates: readonly Item[],
  choices: readonly Item[],
  what: string,
  flag: string,
): Item {
  const [candidate] = candidates;
  if (candidate && candidates.length === 1) return candidate;
  const among = listedNames(candidate ? candidates : choices);
  throw new InputError(`Cannot tell ${what}. Choose with ${flag}, from ${among}.`);
}
