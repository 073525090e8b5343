// What the finished runs show to be wrong with a study.

import { matchingNames } from '../model/metrics.ts';
import { baselineOf } from '../model/tasks.ts';
import { edgeWonAt } from '../plan/edges.ts';
import { signatureMetrics } from '../plan/signature.ts';
import { count } from '../util/text.ts';
import type { Warning } from '../wire/report.ts';
import type { Census } from './census.ts';
import type { Arm, Evidence } from './evidence.ts';

function gridEdge({ name, tuning, extendable = [] }: Arm): Warning[] {
  const edges = Object.keys(tuning.best_cfg).flatMap((key) => {
    const side = edgeWonAt(tuning, key);
    return side ? [{ key, side }] : [];
  });
  if (edges.length === 0) return [];
  const places = edges.map(
    ({ key, side }) => `the ${side === 'high' ? 'largest' : 'smallest'} ${key} (${tuning.best_cfg[key]})`,
  );
  const extended = edges.find(({ key, side }) =>
    extendable.some((edge) => edge.key === key && edge.side === side),
  );
  const automatic = `${edges.length > 1 ? ` or, for ${extended?.key},` : ' or'} with a higher "extend_grid"`;
  const message = `${name} did best at ${places.join(' and ')} of its grid, so it may be under-tuned. Extend the grid past that, by hand${extended ? automatic : ''}.`;
  return [{ code: 'grid_edge', message }];
}

function diverged(census: Census, arm: Arm): Warning[] {
  const { diverged: all = 0, divergedPaired: paired = 0 } = census.systems.get(arm.name) ?? {};
  if (all === 0) return [];
  const where = paired > 0 ? `${paired} of them paired, so the sign test decides` : 'only in tuning';
  return [{ code: 'diverged', message: `${count(all, 'run')} of ${arm.name} diverged, ${where}.` }];
}

function mixedHardware(census: Census): Warning[] {
  const classes = [...census.classes].sort();
  if (classes.length <= 1) return [];
  const message = `The runs come from ${classes.length} device classes (${classes.join('; ')}), which can widen the spread between seeds.`;
  return [{ code: 'mixed_hardware', message }];
}

function signatureUnmeasured(evidence: Evidence, arm: Arm): Warning[] {
  const isBaseline = arm === baselineOf(evidence, arm);
  const names = new Set(signatureMetrics(evidence.question.signature, arm.name, isBaseline));
  const missing = [...names].filter((name) =>
    arm.paired.some((metrics) => matchingNames(metrics, name).length !== 1),
  );
  if (missing.length === 0) return [];
  const reported = Object.keys(arm.paired[0] ?? {}).join(', ');
  const message = `The signature needs ${missing.join(' and ')}, which ${arm.name} did not report under one name on every seed. It reported: ${reported}.`;
  return [{ code: 'signature_unmeasured', message }];
}

export function runWarnings(evidence: Evidence, census: Census): Warning[] {
  const arms = evidence.systems;
  return [
    ...arms.flatMap((arm) => diverged(census, arm)),
    ...arms.flatMap((arm) => signatureUnmeasured(evidence, arm)),
    ...arms.flatMap(gridEdge),
    ...mixedHardware(census),
  ];
}
