// What a report says of the environments that its runs came from.
import {
  changedInputs,
  type Difference,
  type Environment,
  inputsOf,
  softwareDifferences,
} from '../model/environment.ts';
import type { Phase } from '../model/study.ts';
import { comparisonsOf } from '../model/tasks.ts';
import { count } from '../util/text.ts';
import type { PackageDifference, Report, Warning } from '../wire/report.ts';

/** An environment is given by its id, and is null where an earlier version ran the shard. */
export interface EnvironmentEvidence {
  /** False for a study from before environments were recorded. */
  wasChecked: boolean;
  /** The tool with which a command enters an environment of its own, if one does. */
  enteredBy?: string;
  records: ReadonlyMap<string, Environment>;
  uses: { system: string; phase: Phase; environment: string | null; cached: number; runs: number }[];
  /** Shards that ran again, though they had a result in another environment. */
  setAside: { before: string | null; after: string; runs: number }[];
  /** Each way in which two systems' environments differed within one pair. */
  pairings: { baseline: string; before: string; idea: string; after: string }[];
}

type Systems = { systems: readonly { name: string; task?: string; code?: { ref?: string } }[] };

const MOST_LISTED = 6;

function listed(items: readonly string[]): string {
  const more = items.length - MOST_LISTED;
  return items.slice(0, MOST_LISTED).join(', ') + (more > 0 ? `, and ${more} more` : '');
}

const versions = ({ name, before, after }: Difference): string =>
  `${name} ${before ?? 'absent'} → ${after ?? 'absent'}`;

/** In brackets, if it is known. */
function whatChanged({ records }: EnvironmentEvidence, before: string | null, after: string | null): string {
  const [old, now] = [records.get(before ?? ''), records.get(after ?? '')];
  if (!old || !now) return '';
  const inputs = changedInputs(old, now).map((path) => `${path} changed`);
  return ` (${listed([...inputs, ...softwareDifferences(old, now).map(versions)])})`;
}

const total = (rows: readonly { runs: number }[]): number => rows.reduce((sum, { runs }) => sum + runs, 0);

function setAside(evidence: EnvironmentEvidence): string[] {
  const [first] = evidence.setAside;
  if (!first) return [];
  const change = whatChanged(evidence, first.before, first.after);
  return [
    `The environment differs from that of ${count(total(evidence.setAside), 'cached run')}${change}, so those shards ran again.`,
  ];
}

function tunedElsewhere(evidence: EnvironmentEvidence): string[] {
  const pairedIn = (system: string): (string | null)[] =>
    evidence.uses
      .filter((use) => use.system === system && use.phase === 'pair')
      .map(({ environment }) => environment);
  const reused = evidence.uses
    .filter(
      ({ system, phase, environment, cached }) =>
        phase === 'tune' && cached > 0 && !pairedIn(system).includes(environment),
    )
    // With no record, they may well be from the same environment. That has a warning of its own.
    .filter(({ environment }) => environment !== null)
    .map((use) => ({ ...use, runs: use.cached }));
  const [first] = reused;
  if (!first) return [];
  const change = whatChanged(evidence, first.environment, pairedIn(first.system)[0] ?? null);
  return [
    `Tuning reused ${count(total(reused), 'cached run')} from another environment than the pairs'${change}, so the best config may have moved. --fresh tunes again.`,
  ];
}

function mixedInputs(evidence: EnvironmentEvidence): string[] {
  const [first, ...others] = evidence.uses.flatMap(({ environment }) => environment ?? []);
  const other = others.find((id) => inputsOf(id) !== inputsOf(first ?? ''));
  if (!first || !other) return [];
  return [
    `The runs did not all read the same inputs${whatChanged(evidence, first, other)}, though the runs of each pair did. Either the data changed meanwhile, or the agents' copies differ.`,
  ];
}

function unrecorded({ wasChecked, uses }: EnvironmentEvidence): Warning[] {
  const runs = total(uses.filter(({ environment }) => environment === null));
  if (runs === 0 || (!wasChecked && runs === total(uses))) return [];
  const message = `An earlier pairgrid made ${count(runs, 'run')}, and recorded only the versions of Python and a few libraries. They were matched on those, so a change in another package would go unseen. With up-to-date agents, --fresh runs them again.`;
  return [{ code: 'environment_unrecorded', message }];
}

function unseen({ wasChecked, enteredBy, uses }: EnvironmentEvidence): Warning[] {
  if (!wasChecked || !enteredBy || uses.some(({ environment }) => inputsOf(environment ?? ''))) return [];
  const message = `The command enters an environment with "${enteredBy}", where a change of packages would go unseen. Start that environment's Python by its full path, or list its packages' folder under "inputs".`;
  return [{ code: 'environment_unrecorded', message }];
}

function livePackages({ records, uses }: EnvironmentEvidence, { systems }: Systems): Warning[] {
  const names = new Set(
    uses.flatMap(({ environment }) => Object.keys(records.get(environment ?? '')?.editable ?? {})),
  );
  if (names.size === 0 || !systems.some(({ code }) => code?.ref !== undefined)) return [];
  const message = `Any use of ${listed([...names])} went to an editable install outside the snapshot, and not to a system's own commit. If that is the code under test, put the study file above it and ship it.`;
  return [{ code: 'editable_install', message }];
}

function packageDifferences({ pairings, records }: EnvironmentEvidence, study: Systems): PackageDifference[] {
  const rows = comparisonsOf(study).flatMap(({ baseline, idea }) =>
    pairings
      .filter((pairing) => pairing.baseline === baseline.name && pairing.idea === idea.name)
      .flatMap(({ before, after }) => {
        const [theirs, own] = [records.get(before), records.get(after)];
        return theirs && own ? softwareDifferences(theirs, own) : [];
      })
      .map(({ name, before, after }) => ({
        system: idea.name,
        package: name,
        baseline: before,
        idea: after,
      })),
  );
  return [...new Map(rows.map((row) => [JSON.stringify(row), row])).values()];
}

function packagesDiffer(differences: readonly PackageDifference[]): Warning[] {
  return [...new Set(differences.map(({ system }) => system))].map((system) => {
    const own = differences
      .filter((row) => row.system === system)
      .map((row) => versions({ name: row.package, before: row.baseline, after: row.idea }));
    const message = `${system} ran with other packages than its baseline (${listed(own)}), and the verdict includes their effect. Unless that is the idea, pin them in "setup".`;
    return { code: 'packages_differ', message };
  });
}

export function environmentFindings(
  evidence: EnvironmentEvidence,
  study: Systems,
): Pick<Report, 'environments' | 'package_differences' | 'warnings'> {
  const used = new Set(evidence.uses.map(({ environment }) => environment));
  const differences = packageDifferences(evidence, study);
  const changes = [...setAside(evidence), ...tunedElsewhere(evidence), ...mixedInputs(evidence)];
  return {
    environments: Object.fromEntries(
      [...evidence.records.values()].filter(({ id }) => used.has(id)).map(({ id, ...rest }) => [id, rest]),
    ),
    package_differences: differences,
    warnings: [
      ...changes.map((message): Warning => ({ code: 'environment_changed', message })),
      ...packagesDiffer(differences),
      ...unrecorded(evidence),
      ...unseen(evidence),
      ...livePackages(evidence, study),
    ],
  };
}
