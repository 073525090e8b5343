// pandas writes NaN as an empty cell, and JavaScript as null. But a blank mostly means only "not measured now".
import { roleOf } from '#shared/reading/series/words';

/** A row's names, less its counters. */
export interface Cells {
  numbered: Set<string>;
  blank: string[];
  nulls: string[];
}

export interface Gap {
  name: string;
  place: string;
  /** A loss that is gone for so long tells of the whole run. */
  isGrave: boolean;
}

interface Rhythm {
  count: number;
  /** Of its latest number: the step, and the names with a number in that row. */
  step: number | undefined;
  company: ReadonlySet<string>;
  /** The most rows like its own that it has missed between two numbers. Until the second, the rows before the first. */
  longest: number;
  /** How often it has missed any. */
  lapses: number;
  missed: number;
  missedFrom?: string;
  hasHadFinalRow?: boolean;
}

/** Whether the row is like the one in which the name last had a number, and not one of another phase. */
function isLikeOwn(numbered: ReadonlySet<string>, company: ReadonlySet<string>): boolean {
  let shared = 0;
  for (const name of numbered) if (company.has(name)) shared++;
  return shared === numbered.size || (shared > 1 && shared === company.size - 1);
}

export class Gaps {
  readonly #rhythms = new Map<string, Rhythm>();
  /** By name, where the nulls that it ends in begin. */
  readonly #nulls = new Map<string, string>();
  #rows = 0;
  #lastRow: ReadonlySet<string> = new Set();

  see({ numbered, blank, nulls }: Cells, step: number | undefined, place: string): void {
    for (const name of numbered) {
      const earlier = this.#rhythms.get(name);
      const { count = 0, longest = 0, lapses = 0 } = earlier ?? {};
      const missed = earlier?.missed ?? (isLikeOwn(this.#lastRow, numbered) ? this.#rows : 0);
      this.#rhythms.set(name, {
        count: count + 1,
        step,
        company: numbered,
        longest: count > 1 ? Math.max(longest, missed) : missed,
        lapses: lapses + Number(count > 0 && missed > 0),
        missed: 0,
      });
      this.#nulls.delete(name);
    }
    for (const name of nulls) if (!this.#nulls.has(name)) this.#nulls.set(name, place);
    for (const name of blank) {
      const rhythm = this.#rhythms.get(name);
      if (!rhythm || !isLikeOwn(numbered, rhythm.company)) continue;
      // One row that brings no new step is a final evaluation.
      const isSameStep = rhythm.step !== undefined && (step ?? rhythm.step) === rhythm.step;
      if (isSameStep && numbered.size > 0 && !rhythm.hasHadFinalRow) rhythm.hasHadFinalRow = true;
      else {
        rhythm.missed++;
        rhythm.missedFrom ??= place;
      }
    }
    this.#rows++;
    this.#lastRow = numbered;
  }

  /** The names that may have become NaN: each that ends in null, or has been blank for longer than ever before. */
  all(): Gap[] {
    const gaps = new Map<string, Gap>();
    // A file of one row is a result, for which another file's earlier value must not stand in.
    for (const [name, place] of this.#nulls)
      if (this.#rhythms.has(name) || this.#rows === 1) gaps.set(name, { name, place, isGrave: false });
    for (const [name, { count, longest, lapses, missed, missedFrom: place }] of this.#rhythms) {
      const isGrave = count > 1 && missed > 2 * longest + 1 && roleOf(name) === 'loss';
      // One lapse among many numbers was a NaN too, and no rhythm.
      const usual = lapses === 1 && count > 3 ? 0 : longest;
      if (place && missed > usual) gaps.set(name, { name, place, isGrave });
    }
    return [...gaps.values()];
  }
}
