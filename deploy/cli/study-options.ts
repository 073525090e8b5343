// What `run` and `submit` share: their flags, and saying what is about to run.
import { studySize } from '#coordinator/study/plan';
import type { Study } from '#shared/study';
import { count } from '#shared/text';
import type { ResultOptions } from './output.ts';

export interface StudyOptions extends ResultOptions {
  set?: string[];
  fresh?: boolean;
}

export function describeSize(study: Study): string {
  const { tune, pair, total } = studySize(study);
  return `${study.name}: ${count(total, 'shard')} (${tune} tuning, ${pair} paired)`;
}
