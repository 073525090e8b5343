// Finds the files that a run has written which may hold metrics.
import { matchesMetricsFrom } from '#shared/model/metrics-from';
import { baseNameOf } from '#shared/reading/files/places';
import {
  baseNamePatterns,
  couldHoldMetrics,
  hasMetricsEnding,
  isLog,
  trainerStateOf,
} from '../../core/metrics-files/file-names.ts';
import { Damage } from '../../core/metrics-files/parser.ts';
import type { WorkingFolder } from '../files/working-folder.ts';
import { bytesAt, type MetricsFile, readWhole, withFile } from './cursor.ts';

/** A file, or the copies of one Trainer's state with the newest first. */
export type Copies = [MetricsFile, ...MetricsFile[]];

const checkpointOf = ({ savedAs }: MetricsFile): number => trainerStateOf(savedAs)?.checkpoint ?? 0;

function grouped(files: readonly MetricsFile[]): Copies[] {
  const groups = new Map<string, Copies>();
  for (const file of files) {
    const key = trainerStateOf(file.name)?.run ?? file.name;
    groups.set(key, [file, ...(groups.get(key) ?? [])]);
  }
  return [...groups.values()].map((copies) =>
    copies.sort((a, b) => b.info.mtimeMs - a.info.mtimeMs || checkpointOf(b) - checkpointOf(a)),
  );
}

const startsWithJson = ({ path }: MetricsFile): Promise<boolean> =>
  withFile(path, async (handle) => (await bytesAt(handle, 0, 5)).includes('{"')).catch(() => false);

export class Finder {
  readonly #folder: WorkingFolder;
  readonly #matches: (file: string) => boolean;
  readonly #isNamed: (baseName: string) => boolean;

  constructor(folder: WorkingFolder, patterns: readonly string[]) {
    this.#folder = folder;
    this.#matches = matchesMetricsFrom(patterns);
    const baseNames = baseNamePatterns(patterns);
    this.#isNamed = baseNames.length > 0 ? matchesMetricsFrom(baseNames) : () => false;
  }

  readonly isWanted = (baseName: string): boolean => hasMetricsEnding(baseName) || this.#isNamed(baseName);

  /** A checkpoint's number differs from run to run, so it is left out, unless only a name with it would match. */
  #nameOf(savedAs: string): string {
    const state = trainerStateOf(savedAs);
    const name = state ? `${state.run}trainer_state.json` : savedAs;
    return name === savedAs || (this.#matches(savedAs) && !this.#matches(name)) ? savedAs : name;
  }

  /** In order of name, so that it is the same on every machine. */
  async #files(): Promise<MetricsFile[]> {
    return (await this.#folder.writtenFiles(this.isWanted))
      .map((file) => {
        const name = this.#nameOf(file.name);
        return {
          ...file,
          name,
          savedAs: file.name,
          isNamed: this.#isNamed(baseNameOf(name)) && this.#matches(name),
        };
      })
      .filter(({ name, isNamed }) => isNamed || couldHoldMetrics(name))
      .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  }

  async matched(): Promise<Copies[]> {
    return grouped((await this.#files()).filter(({ name }) => this.#matches(name)));
  }

  /** Those that no pattern matches, less the ordinary logs. */
  async others(): Promise<Copies[]> {
    const others: Copies[] = [];
    for (const copies of grouped(await this.#files())) {
      const [file] = copies;
      if (!this.#matches(file.name) && (!isLog(file.name) || (await startsWithJson(file))))
        others.push(copies);
    }
    return others;
  }
}

/** The newest copy, unless it is damaged and an older one holds more. `damage` is the newest one's. */
export async function fullestOf(
  copies: Copies,
  signal: AbortSignal,
): Promise<{ file: MetricsFile; damage?: Damage }> {
  let best = { file: copies[0], records: -1 };
  let damage: Damage | undefined;
  for (const file of copies.length > 1 ? copies : []) {
    let records = 0;
    const found = await readWhole(file, signal, ({ caveats }) => caveats || records++);
    if (records > best.records) best = { file, records };
    if (!found) break;
    damage ??= new Damage(`its copy ${file.savedAs} is damaged: ${found.message}`);
  }
  return { file: best.file, damage };
}
