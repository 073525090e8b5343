// Where each system's code came from and how it differs, in the words that every format shows.

import type { ChangedFile, Diff, Source } from '../model/source.ts';
import { bareName, byTask } from '../model/tasks.ts';
import { count } from '../util/text.ts';
import type { CodeFigure } from '../wire/figures.ts';
import type { AnyReport } from '../wire/report.ts';

const UNCOMMITTED = ', with uncommitted changes';

export function sourcePhrase({ ref, commit, dirty }: Source): string {
  const short = commit?.slice(0, 12);
  if (ref !== undefined) return commit?.startsWith(ref) ? `commit ${short}` : `${ref} at ${short}`;
  return `the working tree${short ? ` at ${short}` : ''}${dirty ? UNCOMMITTED : ''}`;
}

export const changePhrase = ({ files, omitted, added, removed }: Diff): string =>
  files.length === 0
    ? "the same files as the baseline's"
    : `${count(files.length + omitted, 'file')} changed, +${added} -${removed}`;

export const linesPhrase = ({ status, added, removed }: ChangedFile): string =>
  `${added === null ? 'binary' : `+${added} -${removed}`}${status === 'modified' ? '' : ` (${status})`}`;

export const CUT_SHORT = 'The patch is cut short. "pairgrid checkout" writes out each side in full.';

/** Empty unless some system runs a commit. Every task has the same code, so the first speaks for all. */
export function codeFigures(
  systems: readonly { name: string; task?: string; source?: Source }[],
): CodeFigure[] {
  const [first = []] = byTask({ systems });
  if (first.every(({ source }) => source?.ref === undefined)) return [];
  return first.flatMap((system) =>
    system.source
      ? [{ name: bareName(system), origin: sourcePhrase(system.source), diff: system.source.diff }]
      : [],
  );
}

export const reportCode = ({ systems }: AnyReport): CodeFigure[] =>
  codeFigures(systems.map(({ name, task, code }) => ({ name, task, source: code })));

export const codeSentence = ({ name, origin, diff }: CodeFigure): string =>
  `${name}: ${origin}${diff ? `; ${changePhrase(diff)}` : ''}`;

/** In full. Systems that run commits have a snapshot and a commit each. */
export function snapshotFacts(report: AnyReport): [label: string, value: string][] {
  const { snapshot, git } = report.provenance;
  const [systems = []] = byTask(report);
  const sides =
    reportCode(report).length > 0
      ? systems.map((system) => ({ of: ` of ${bareName(system)}`, ...system.code }))
      : [{ of: '', snapshot, ...git }];
  return sides.flatMap(({ of, snapshot, commit, dirty }) => {
    const facts: [string, string][] = snapshot ? [[`Snapshot${of}`, snapshot]] : [];
    if (commit) facts.push([`Commit${of}`, `${commit}${dirty ? UNCOMMITTED : ''}`]);
    return facts;
  });
}
