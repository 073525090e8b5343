// Walks folders that a running script may be changing.
import { type Dirent, readdirSync } from 'node:fs';
import { sep } from 'node:path';

function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // A running script may remove a folder at any time.
    return [];
  }
}

/** All but the folders themselves. Links are not followed. */
export function* entriesUnder(...folders: string[]): Iterable<[path: string, entry: Dirent]> {
  for (const folder of folders)
    for (const entry of entriesIn(folder)) {
      const path = folder + sep + entry.name;
      if (entry.isDirectory()) folders.push(path);
      else yield [path, entry];
    }
}
