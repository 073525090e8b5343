// Which system is the baseline, and which are the ideas.
import { InputError } from '#shared/util/errors';
import type { Flags } from './flags.ts';
import { firstFilled, listedNames, type Named, named, only, plainName } from './names.ts';
import type { Systems } from './results.ts';

export const isBaselineName = (name: string): boolean => plainName(name) === 'baseline';

const hasWord =
  (word: string) =>
  ({ name }: Named): boolean =>
    plainName(name)
      .split(/[^\p{L}]+/u)
      .includes(word);

/** What a file of our own says: every system in it is an idea but the baseline, which a report names too. */
export interface Roles {
  baseline?: string;
}

export type Chosen<Item> = [baseline: Item, idea: Item, ...Item[]];

export const namesOf = ([baseline, idea, ...others]: Chosen<Named>): Systems => [
  baseline.name,
  idea.name,
  ...others.map(({ name }) => name),
];

export function chooseSystems<Item extends Named>(
  all: readonly Item[],
  flags: Flags,
  roles?: Roles,
): Chosen<Item> {
  if (all.length < 2) {
    throw new InputError(
      `A comparison needs two systems, and there ${all.length === 0 ? 'are none' : `is only ${listedNames(all)}`}. Give each a column of numbers, or name the column that lists them with --system-column.`,
    );
  }
  const typedIdeas = [...new Set(flags.idea?.map((name) => named(all, name, '--idea', 'system')))];
  const free = all.filter((system) => !typedIdeas.includes(system));
  const likelyBaselines = (): Item[] =>
    firstFilled(
      () => free.filter(({ name }) => name === roles?.baseline),
      () => free.filter(({ name }) => isBaselineName(name)),
      () => free.filter(hasWord('baseline')),
      () =>
        all.length === 2 && free.length === 2 ? free.filter(({ name }) => plainName(name) !== 'idea') : free,
    );
  const baseline =
    flags.baseline === undefined
      ? only(likelyBaselines(), all, 'which system is the baseline', '--baseline')
      : named(all, flags.baseline, '--baseline', 'system');
  if (typedIdeas.includes(baseline)) {
    throw new InputError(`${baseline.name} is both the baseline and an idea. Name two different systems.`);
  }

  const rest = all.filter((system) => system !== baseline);
  const [idea, ...otherIdeas] = typedIdeas.length > 0 ? typedIdeas : roles ? rest : [];
  if (idea) return [baseline, idea, ...otherIdeas];
  const calledIdea = rest.filter(hasWord('idea'));
  const likely = calledIdea.length === 1 ? calledIdea : rest;
  return [baseline, only(likely, rest, 'which system is the idea', '--idea (once for each)')];
}
