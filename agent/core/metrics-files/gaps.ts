// pandas writes NaN as an empty cell, and JavaScript as null. But a blank mostly means only "not measured now".

export class Gaps {
  readonly #names = new Set<string>();
  /** The names that had a number in every row, and for each where it went blank for good, if it has. */
  readonly #steady = new Map<string, { place: string; isTelling: boolean } | undefined>();
  #rows = 0;

  /** Takes a row's names that have a number, less its counters, and those that are blank. */
  see(numbered: readonly string[], blank: readonly string[], place: string): void {
    const isNewPhase = numbered.some((name) => !this.#names.has(name));
    if (isNewPhase) for (const name of numbered) this.#names.add(name);
    if (this.#rows++ === 0) for (const name of numbered) this.#steady.set(name, undefined);
    for (const [name, gap] of this.#steady) {
      if (!gap && numbered.includes(name)) continue;
      // One last row with other values is more likely a final evaluation.
      const isTelling = gap !== undefined || numbered.length === 0;
      if (isNewPhase || this.#rows <= 2 || !blank.includes(name)) this.#steady.delete(name);
      else this.#steady.set(name, { place: gap?.place ?? place, isTelling });
    }
  }

  /** A name that looks to have become NaN. */
  last(): { name: string; place: string } | undefined {
    const [name, gap] = [...this.#steady].find(([, each]) => each?.isTelling) ?? [];
    return name && gap ? { name, place: gap.place } : undefined;
  }
}
