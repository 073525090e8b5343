// Where a saved report's runs have their files.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { count, oneLine } from '#shared/util/text';
import type { Report, Run } from '#shared/wire/report';
import { artifactsFolderOf, type RunName } from './shard-files.ts';

const nameOf = ({ system, config, seed }: Run): RunName => ({ system, config, seed: Number(seed) });

export function withArtifacts(report: Report, saved: readonly RunName[]): Report {
  if (saved.length === 0) return report;
  const folders = new Set(saved.map(artifactsFolderOf));
  const runs = report.runs.map((run) => {
    const artifacts = artifactsFolderOf(nameOf(run));
    return folders.has(artifacts) ? { ...run, artifacts } : run;
  });
  return { ...report, runs };
}

export const runsSavedIn = (out: string, { runs }: Report): RunName[] =>
  runs.map(nameOf).filter((run) => existsSync(join(out, artifactsFolderOf(run))));

/** For each system, the folder of its chosen config, which has one for each seed. */
export function artifactLines(out: string, { runs }: Report): string[] {
  const paired = runs.filter((run) => run.paired && run.artifacts !== undefined);
  const folders = new Set(paired.map(({ artifacts = '' }) => posix.dirname(posix.dirname(artifacts))));
  if (folders.size === 0) return [];
  return [
    `The files of ${count(paired.length, 'paired run')} are in`,
    ...[...folders].map((folder) => `  ${oneLine(join(out, folder, 'seed-*', 'artifacts'))}`),
  ];
}
