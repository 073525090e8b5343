// What the checks for a second reading have in common.
import type { Catalog } from '../lookup/catalog.ts';
import type { Use } from '../lookup/measure.ts';
import type { Sample } from '../series/sample.ts';

/** It has either a `fix`, or the `names` that would settle it. */
export interface Finding {
  kind: string;
  cause: string;
  read: Sample;
  other: Sample;
  fix?: string;
  names?: string[];
  /** A better way than any of the names. */
  advice?: string;
}

export type Finder = (use: Use, catalog: Catalog) => Finding | undefined;

export const singleQuoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;
export const asKey = (name: string): string => (/^\w[\w/@.' -]*$/.test(name) ? name : singleQuoted(name));

export const labelled = (label: string, { name }: Use['entry']): string =>
  /['’]$/.test(label) ? label + name : `${label} ${name}`;

export const isExtracted = ({ entry }: Use, { printed }: Catalog): boolean =>
  printed?.signed.some(({ name, form }) => form === 'extracted' && name === (entry.base ?? entry.name)) ===
  true;

export const usesSeveral = ({ reduction, isSource }: Use): boolean => isSource || reduction !== 'last';

export const averagesOver = ({ reduction }: Use, count: number): boolean =>
  typeof reduction === 'object' && reduction.mean_last >= count;
