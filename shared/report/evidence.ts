// What a report is made from, whether a study ran it or a file recorded it.

import type { Metrics } from '../model/metrics.ts';
import type { Looks, Study } from '../model/study.ts';
import type { Edge } from '../plan/edges.ts';
import type { Protocol, Report, Runs, SystemSummary, Tuning, Warning } from '../wire/report.ts';
import type { EnvironmentEvidence } from './environments.ts';

/** One system's side of the comparison. */
export interface Arm {
  name: string;
  task?: string;
  code?: SystemSummary['code'];
  tuning: Tuning;
  /** The edges of its grid that `extend_grid` could go past. */
  extendable?: Edge[];
  /** In seed order. */
  paired: Metrics[];
}

export interface Evidence<Held extends Runs = Runs> {
  question: Pick<Study, 'name' | 'metric' | 'goal' | 'selectOn' | 'margin' | 'signature' | 'about'>;
  /** Each task's baseline comes before its ideas. */
  systems: [Arm, Arm, ...Arm[]];
  /** Where the number of pairs depended on their results. */
  looks?: Looks;
  protocol: Protocol;
  /** Those that the runs themselves do not show. */
  warnings: Warning[];
  environments?: EnvironmentEvidence;
  provenance: Report['provenance'];
  runs: Held;
}
