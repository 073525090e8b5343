import { closest } from 'fastest-levenshtein';

/** A sentence that offers the nearest valid name; empty where there is none to offer. */
export function didYouMean(name: string, validNames: Iterable<string>): string {
  const byLowerCase = new Map([...validNames].map((valid) => [valid.toLowerCase(), valid]));
  const typed = name.toLowerCase();
  const all = [...byLowerCase.keys()];
  if (all.length === 0) return '';
  // An abbreviation is far from its name by edit distance, yet it is the likeliest slip.
  const expansions = all.filter((valid) => valid.includes(typed));
  return `Did you mean "${byLowerCase.get(closest(typed, expansions.length > 0 ? expansions : all))}"?`;
}
