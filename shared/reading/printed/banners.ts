// Follows lines such as `=== Fold 2/5 ===`, after which a script does all its work once more.

/** The likelier to be such a line first, since a script may print its seed in every fold. */
const WORDS = ['fold', 'run', 'trial', 'repeat', 'seed'];
const BANNER = new RegExp(`(?<![\\w/-])(${WORDS.join('|')})[ :=#[]{0,3}(\\d{1,4})(?![\\w-]|\\.\\d)`, 'i');
const LONGEST_BANNER = 120;
const MOST_SHAPES = 200;

export class Banners {
  #open: { rank: number; part: string } | undefined;
  /** How the first round's values were printed. A line that is like none of them comes after the last round. */
  readonly #shapes = new Set<string>();
  #isFirstRound = true;

  read(line: string): void {
    const [, word, number] = (line.length <= LONGEST_BANNER && BANNER.exec(line)) || [];
    if (!word || /(?<![:\d])\d+\.\d/.test(line)) return;
    const rank = WORDS.indexOf(word.toLowerCase());
    const part = `${WORDS[rank]} ${Number(number)}`;
    const open = this.#open;
    if (open && (rank > open.rank || part === open.part)) return;
    if (rank !== open?.rank) this.#shapes.clear();
    this.#isFirstRound = this.#shapes.size === 0;
    this.#open = { rank, part };
  }

  /** `at` is the place of a value in `line`. */
  partOf(line: string, at: number): string | undefined {
    if (!this.#open) return undefined;
    const shape = line.slice(Math.max(0, at - LONGEST_BANNER), at).replace(/\P{L}/gu, '');
    if (this.#isFirstRound && this.#shapes.size < MOST_SHAPES) this.#shapes.add(shape);
    return this.#shapes.has(shape) ? this.#open.part : undefined;
  }
}
