// Predict the next character of a text from the 8 before it.
import { type Random, randomStream } from '#shared/util/random';
import { at } from '../training/vectors.ts';
import { readText } from './files.ts';
import { oneHot, type Splits, type StockTask, splitInOrder } from './task.ts';

const CONTEXT = 8;
/** The commonest characters, and one more that stands for all the rest. */
const ALPHABET = 32;
const SENTENCES = 500;

const NOUNS = ['cat', 'dog', 'bird', 'farmer', 'sailor', 'robot'];
const ADJECTIVES = ['', '', 'old ', 'small ', 'clever '];
const VERBS = ['see', 'find', 'follow', 'like', 'help'];

/** Its verb agrees with its subject. */
function drawSentence(random: Random): string {
  const pick = (words: readonly string[]): string => at(words, random.below(words.length));
  const phrase = (isPlural: boolean): string => `the ${pick(ADJECTIVES)}${pick(NOUNS)}${isPlural ? 's' : ''}`;
  const isPlural = random.below(2) === 1;
  return `${phrase(isPlural)} ${pick(VERBS)}${isPlural ? '' : 's'} ${phrase(random.below(2) === 1)}. `;
}

function splitsOf(name: string, text: string, seed: number): Splits {
  const characters = [...text.toLowerCase().replace(/\s+/g, ' ')];
  const counts = new Map<string, number>();
  for (const character of characters) counts.set(character, (counts.get(character) ?? 0) + 1);
  const known = [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, ALPHABET - 1)
    .map(([character]) => character);
  const encode = (character: string): number[] => oneHot(known.indexOf(character) + 1, ALPHABET);
  return splitInOrder(
    name,
    characters.length - CONTEXT,
    CONTEXT,
    randomStream(seed, 'data/file'),
    (start) => ({
      x: characters.slice(start, start + CONTEXT).flatMap(encode),
      y: encode(at(characters, start + CONTEXT)),
    }),
  );
}

export const language: StockTask = {
  classifies: true,
  epochs: 6,
  tokens: CONTEXT,
  generated(seed) {
    const random = randomStream(seed, 'data/text');
    return splitsOf('The text', Array.from({ length: SENTENCES }, () => drawSentence(random)).join(''), seed);
  },
  fromFile: (path, seed) => splitsOf(path, readText(path), seed),
};
