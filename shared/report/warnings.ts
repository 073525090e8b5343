// What the finished runs show to be wrong with a study.

import { matchingNames } from '../model/metrics.ts';
import { baselineOf } from '../model/tasks.ts';
import { signatureMetrics } from '../plan/signature.ts';
import { count } from '../util/text.ts';
import type { Warning } from '../wire/report.ts';
import type { Census } from './census.ts';
import type { Arm, Evidence } from './evidence.ts';

/** The swept numbers of the winner that are their grid's smallest or largest. */
function edgesOf({ tuning: { best_cfg, sweep } }: Arm): string[] {
  const winner = sweep.find(({ cfg }) => JSON.stringify(cfg) === JSON.stringify(best_cfg));
  // A winner that only tied shows no trend to follow past the edge.
  if (sweep.some((point) => point !== winner && point.mean === winner?.mean)) return [];
  return Object.entries(best_cfg).flatMap(([key, best]) => {
    const tried = sweep.map(({ cfg }) => cfg[key]).filter((value) => typeof value === 'number');
    // Zero is where a setting such as weight decay ends, so nothing lies past it.
    if (typeof best !== 'number' || best === 0 || tried.every((value) => value === best)) return [];
    if (tried.every((value) => value <= best)) return [`the largest ${key} (${best})`];
    return tried.every((value) => value >= best) ? [`the smallest ${key} (${best})`] : [];
  });
}

function gridEdge(arm: Arm): Warning[] {
  const edges = edgesOf(arm);
  if (edges.length === 0) return [];
  const message = `${arm.name} did best at ${edges.join(' and ')} of its grid, so it may be under-tuned. Extend the grid past that, by hand or with a higher "extend_grid".`;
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
