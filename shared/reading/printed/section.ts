// Follows how far a heading on a line of its own reaches.
import { isHeldOut, splitOf } from '../series/words.ts';
import { Banners } from './banners.ts';
import { headingLine } from './context.ts';

export class Section {
  readonly banners = new Banners();
  #open: { heading: string; needsIndent: boolean; isBrief: boolean; step?: number } | undefined;
  /** The names under it so far, each with its line's other counters. */
  readonly #names = new Map<string, string | undefined>();

  /** Call it for every line, with the names of its values, before `headingOf`. */
  read(line: string, names: readonly string[], step: number | undefined): void {
    this.banners.read(line);
    const hasValues = names.length > 0;
    const opened = hasValues ? undefined : headingLine(line);
    const open = this.#open;
    if (opened) {
      this.#open = { ...opened, isBrief: isHeldOut(opened.heading) };
      this.#names.clear();
    } else if (open?.needsIndent) {
      if (!/^\s/.test(line)) this.#open = undefined;
    } else if (open?.isBrief) {
      // Scripts announce an evaluation, and go back to training without a word. One that prints `val_loss` means
      // another thing by `loss`.
      if ((open.step !== undefined && step !== open.step) || names.some((name) => splitOf(name)))
        this.#open = undefined;
      else if (hasValues) open.step = step;
    }
  }

  headingOf(name: string, marks: string | undefined): string | undefined {
    if (!this.#open?.isBrief) return this.#open?.heading;
    if (this.#names.has(name) && this.#names.get(name) === marks) this.#open = undefined;
    else if (this.#names.size < 100) this.#names.set(name, marks);
    return this.#open?.heading;
  }
}
