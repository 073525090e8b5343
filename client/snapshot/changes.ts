// Says why a study runs again: which of its files differ from the last run's.
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

interface Listing {
  snapshot: string;
  /** By path, its size and time. */
  files: Record<string, string>;
}

/** Remembers this snapshot in `folder`. Empty for a first run, and for the same snapshot. */
export function changedSinceLastRun(
  folder: string,
  studyFile: string,
  snapshot: { id: string; files: string[] },
): string[] {
  const record = join(folder, 'snapshot.json');
  const stamp = (path: string): string =>
    String(statSync(join(dirname(studyFile), path), { throwIfNoEntry: false })?.mtimeMs);
  const files = snapshot.files.map((path) => [path, stamp(path)]);
  const now: Listing = { snapshot: snapshot.id, files: Object.fromEntries(files) };
  try {
    const last: Listing = existsSync(record) ? JSON.parse(readFileSync(record, 'utf8')) : now;
    if (last.snapshot === now.snapshot) return [];
    return Object.keys({ ...last.files, ...now.files }).filter(
      (path) => last.files[path] !== now.files[path],
    );
  } catch {
    // A record that was cut short costs only this hint.
    return [];
  } finally {
    writeFileSync(record, JSON.stringify(now));
  }
}
