// `untimed`: a time that the script measures is compared across machines, or across days.
import { isTimed, readingOfStudy, type Study } from '../../model/study.ts';
import { derivationOf } from '../../plan/scores.ts';
import { isTimeName } from '../../plan/time-names.ts';
import { count } from '../../util/text.ts';
import type { Run, Seed } from '../../wire/report.ts';
import type { Watcher } from './watcher.ts';

export function untimedMetrics(study: Study): string[] {
  if (isTimed(study, 'pair')) return [];
  const judged = new Set([study, ...(study.guards ?? [])].map(({ metric }) => metric));
  return [...judged].filter((name) => isTimeName(derivationOf(readingOfStudy(study), name)?.of ?? name));
}

export function untimedWatcher(
  systems: readonly { name: string; task?: string }[],
  untimed: readonly string[] = [],
): Watcher {
  const tasks = new Map(systems.map(({ name, task = '' }) => [name, task]));
  const firsts = new Map<string, Pick<Run, 'agent' | 'cached'>>();
  const [cached, apart] = [new Set<Seed>(), new Set<Seed>()];
  return {
    see({ run }) {
      if (untimed.length === 0 || !run.paired) return;
      const pair = `${run.seed} ${tasks.get(run.system)}`;
      const first = firsts.get(pair);
      if (!first) firsts.set(pair, { agent: run.agent, cached: run.cached });
      else if (first.cached !== run.cached) cached.add(run.seed);
      else if (first.agent !== run.agent) apart.add(run.seed);
    },
    warnings() {
      const causes = [
        ...(cached.size > 0 ? [`${count(cached.size, 'pair')} set a cached run against a new one`] : []),
        ...(apart.size > 0 ? [`${count(apart.size, 'pair')} ran on two agents`] : []),
      ];
      if (causes.length === 0) return [];
      const message = `${untimed.join(' and ')} can depend on the machine and its load, and ${causes.join(' and ')}. Set "timed: true", which runs each pair afresh, back to back on one agent.`;
      return [{ code: 'untimed', message }];
    },
  };
}
