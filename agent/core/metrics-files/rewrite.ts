// A script may load an old results file, add to it and write it all again. This tells the new values from the old.
import type { Caveat } from '#shared/model/run-events';
import { wordsOf } from '#shared/reading/series/words';
import { Damage, type FileRecord, type Parser } from './parser.ts';

/** Undefined for a record with nothing new. */
export type OwnPart = (record: FileRecord) => FileRecord | undefined;

/** These differ even in a run that repeats an earlier one. */
const TIMING =
  /^(?:(?:run|wall)?time|timestamp|date|elapsed|duration|s|ms|secs?|seconds?|minutes|hours|fps|speed|throughput)$/;

const runtimeOf = (name: string): string => `${name.split('_')[0]}_runtime`;

/**
 * Leaves out the values that `isOld` picks. If the steps do not start again after them, the run may as well have
 * written them itself.
 */
export function withoutOld(file: string, isOld: (name: string, record: number) => boolean): OwnPart {
  const oldSteps = new Map<string, number | undefined>();
  let records = 0;
  return (record) => {
    const [index, caveats]: [number, Caveat[]] = [records++, []];
    const own = Object.entries(record.values).filter(([name]) => {
      if (isOld(name, index)) {
        oldSteps.set(name, record.step);
        return false;
      }
      const startsAgain = (record.step ?? Infinity) <= (oldSteps.get(name) ?? -Infinity);
      if (oldSteps.delete(name) && !startsAgain) caveats.push({ name, kind: 'begun', where: file });
      return true;
    });
    return own.length > 0 ? { ...record, values: Object.fromEntries(own), caveats } : undefined;
  };
}

export class Rewrite {
  readonly #file: string;
  /** By name, the values that the file had. */
  readonly #before = new Map<string, number[]>();
  /** By name, how many values it has now, and whether they begin with the old ones. */
  readonly #now = new Map<string, { count: number; isKept: boolean }>();

  constructor(file: string, parser: Parser, before: Buffer) {
    this.#file = file;
    try {
      for (const record of parser.push(before)) this.#addEarlier(record);
      for (const record of parser.end()) this.#addEarlier(record);
    } catch (error) {
      if (!(error instanceof Damage)) throw error;
    }
  }

  #addEarlier({ values }: FileRecord): void {
    for (const [name, value] of Object.entries(values)) {
      if (!this.#before.has(name)) this.#before.set(name, []);
      this.#before.get(name)?.push(value);
    }
  }

  see({ values }: FileRecord): void {
    for (const [name, value] of Object.entries(values)) {
      const { count, isKept } = this.#now.get(name) ?? { count: 0, isKept: true };
      const old = this.#before.get(name)?.[count];
      this.#now.set(name, { count: count + 1, isKept: isKept && Object.is(old ?? value, value) });
    }
  }

  #isKept(name: string): boolean {
    const [old, now] = [this.#before.get(name), this.#now.get(name)];
    return Boolean(old && now?.isKept && now.count >= old.length);
  }

  /** The same values with nothing added are those of a run that has repeated itself. */
  #staleNames(): string[] {
    const names = [...this.#before.keys()];
    // Hugging Face merges each split's results into this file. A split that ran again has another runtime.
    if (this.#file.endsWith('all_results.json'))
      return names.filter((name) => this.#isKept(name) && this.#isKept(runtimeOf(name)));
    const hasGrown = [...this.#before].some(([name, old]) => (this.#now.get(name)?.count ?? 0) > old.length);
    return names.every((name) => this.#isKept(name)) && (hasGrown || this.#hasNewSection(names)) ? names : [];
  }

  /** As after `results[run_name] = {…}`. */
  #hasNewSection(old: readonly string[]): boolean {
    const leafOf = (name: string): string => name.slice(name.lastIndexOf(' ') + 1);
    const leaves = new Set(old.map(leafOf));
    return [...this.#now.keys()].some((name) => !this.#before.has(name) && leaves.has(leafOf(name)));
  }

  /** Of a file that has changed in part. A script that loads and updates it leaves the same as one that hits on an old value. */
  #unsureNames(): Map<string, Caveat['kind']> {
    const changed = [...this.#now.keys()].filter((name) => !this.#isKept(name));
    const hasNewResults = changed.some((name) => !wordsOf(name).some((word) => TIMING.test(word)));
    const hasNewRows = changed.some((name) => (this.#before.get(name)?.length ?? 0) > 1);
    const unsure = new Map<string, Caveat['kind']>();
    for (const [name, old] of this.#before) {
      if (!this.#isKept(name) || changed.includes(runtimeOf(name))) continue;
      const hasGrown = this.#now.get(name)?.count !== old.length;
      if (hasGrown ? !hasNewRows : hasNewResults) unsure.set(name, hasGrown ? 'begun' : 'kept');
    }
    return unsure;
  }

  /** Call it once it has seen all that the file holds now. */
  ownPart(): OwnPart {
    const stale = new Map(this.#staleNames().map((name) => [name, this.#before.get(name)?.length ?? 0]));
    const unsure = new Map([...this.#unsureNames()].filter(([name]) => !stale.has(name)));
    const ownPart = withoutOld(this.#file, (name) => {
      const left = stale.get(name) ?? 0;
      if (left > 0) stale.set(name, left - 1);
      return left > 0;
    });
    return (record) => {
      const own = ownPart(record);
      for (const name in own?.values) {
        const kind = unsure.get(name);
        if (kind && unsure.delete(name)) own.caveats?.push({ name, kind, where: this.#file });
      }
      return own;
    };
  }
}
