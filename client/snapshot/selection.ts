// What a study says of which files to ship.
import type { Stats } from 'node:fs';
import type { CodeList } from './code-list.ts';
import { isWithin } from './paths.ts';

export interface Selection {
  /** Paths from the study's folder that are shipped otherwise, or not at all. */
  excluded: readonly string[];
  isStudyFile(path: string, info: Stats): boolean;
  code?: CodeList;
  /** No commit holds one, so they would set a commit apart from the same files in the working tree. */
  dropsEmptyFolders?: boolean;
}

/** By its path alone. */
export const isSelected = ({ excluded, code }: Selection, path: string): boolean =>
  !excluded.some((outer) => isWithin(outer, path)) && (code?.lists(path) ?? true);
