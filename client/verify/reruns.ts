// Whether shards that were run again gave what the report says.
import { type Amount, absoluteAmount } from '#shared/model/amount';
import { metricValue } from '#shared/model/metrics';
import { finiteOrNull } from '#shared/stats/comparison';
import type { Report, Run } from '#shared/wire/report';
import { metricsOf } from './recompute.ts';

interface Measurement {
  /** The study's metric. Null if it diverged, or was not reached. */
  value: number | null;
  not_reached?: true;
  agent: string | null;
  device_class: string | null;
}

export interface Rerun extends Pick<Run, 'system' | 'config' | 'seed'> {
  reported: Measurement;
  again: Measurement;
  agrees: boolean;
}

export function compareReruns(report: Report, rerun: Report, tolerance: Amount): Rerun[] {
  const measurementOf = (run: Run | undefined): Measurement => ({
    value: !run || run.diverged ? null : finiteOrNull(metricValue(metricsOf(run), report.metric)),
    ...(run?.not_reached && run.metrics[report.metric] === null && { not_reached: true }),
    agent: run?.agent ?? null,
    device_class: run?.device_class ?? null,
  });
  const paired = new Map(
    report.runs.filter((run) => run.paired).map((run) => [`${run.seed} ${run.system}`, run]),
  );
  return rerun.runs.map((run) => {
    const { system, config, seed } = run;
    const [reported, again] = [measurementOf(paired.get(`${seed} ${system}`)), measurementOf(run)];
    const agrees =
      reported.value === null || again.value === null
        ? reported.value === again.value && reported.not_reached === again.not_reached
        : Math.abs(again.value - reported.value) <= absoluteAmount(tolerance, reported.value);
    return { system, config, seed, reported, again, agrees };
  });
}
