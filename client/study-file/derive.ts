// A study's `derive`, from its keys and back.

import { isDeepStrictEqual } from 'node:util';
import { goalOfMetric } from '#shared/model/goal';
import { limits } from '#shared/model/limits';
import type { Derivation, Reading } from '#shared/model/reading';
import { parseDurationMs } from '#shared/util/duration';
import { AT, type DerivationKeys } from './claim-schema.ts';
import type { StudySource } from './source.ts';

/** Without a key, it is about the whole derivation. */
type Fail = (problem: string, key?: string) => never;

const FORMS = [
  { form: 'first', keys: ['first', 'below', 'above', 'in'] },
  { form: 'at_best', keys: ['value', 'at_best', 'goal'] },
  { form: 'at', keys: ['value', 'at', 'in'] },
] as const;

function checkForm(written: DerivationKeys, fail: Fail): void {
  const { form, keys } =
    FORMS.find(({ form }) => written[form] !== undefined) ??
    fail(
      written.value === undefined || (written.below ?? written.above) !== undefined
        ? 'needs "first" or "value" with "at" or "at_best", as in { first: val_loss, below: 3.28 }.'
        : 'does not say where to take the value. Add "at: 1000", "at: 5m" or "at_best: val_acc".',
    );
  const stray = Object.keys(written).find((key) => !keys.some((known) => known === key));
  if (stray) fail(`does not go with "${form}", whose keys are ${keys.join(', ')}. Remove it.`, stray);
}

function firstOf(of: string, { below, above, in: unit = 'steps' }: DerivationKeys, fail: Fail): Derivation {
  if (below !== undefined && above !== undefined)
    fail('and "below" are both given. Keep one of them.', 'above');
  const target = below ?? above ?? fail('has no target. Add "below" or "above", as in "below: 3.28".');
  return { kind: 'first', of, side: below === undefined ? 'above' : 'below', target, unit };
}

function atOf(of: string, { at = 0, in: unit }: DerivationKeys, fail: Fail): Derivation {
  if (typeof at === 'number') return { kind: 'at', of, at, unit: unit ?? 'steps' };
  if (/\d\s*M$/.test(at.trim()))
    fail(`is ${at}, which may be minutes or millions. Write a time as 5min, and a step as 5e6.`, 'at');
  const ms = parseDurationMs(at);
  if (!(ms > 0)) fail(AT, 'at');
  if (unit === 'steps') fail(`is steps, but ${at} is a time. Remove it, or give a step.`, 'in');
  return { kind: 'at', of, at: ms / 1000, unit: 'seconds' };
}

function derivationOf(source: StudySource, name: string, written: DerivationKeys): Derivation {
  const { derive = {}, select_on, select_goal } = source.file;
  const fail: Fail = (problem, key) => source.fail(['derive', name, ...(key ? [key] : [])], problem);
  checkForm(written, fail);
  for (const key of ['first', 'value', 'at_best'] as const) {
    const used = written[key];
    if (used === name) fail("is the derived metric's own name. Call the derived metric something else.", key);
    if (used !== undefined && Object.hasOwn(derive, used))
      fail(
        `is "${used}", which is derived too, and so has one value. Name a metric that the run reports.`,
        key,
      );
  }
  for (const key of ['reduce', 'extract'] as const)
    if (Object.hasOwn(source.file[key] ?? {}, name))
      source.fail([key, name], 'has no effect, because "derive" works that metric out. Remove it.');

  const { first, value, at_best: by } = written;
  if (first !== undefined) return firstOf(first, written, fail);
  const of = value ?? fail('is missing. Name the metric to take, such as "value: test_acc".', 'value');
  if (by === undefined) return atOf(of, written, fail);
  const goal =
    written.goal ??
    (by === select_on ? select_goal : undefined) ??
    goalOfMetric(by) ??
    fail(
      `is needed, because the name "${by}" does not say which value is best. Add "goal: minimize" or "goal: maximize".`,
      'goal',
    );
  return { kind: 'atBest', of, by, goal };
}

/**
 * What tuning looks at by default, where the metric is a test score at the best validation step: the validation
 * score there. Tuning on the metric itself would choose configs on the test set.
 */
export function bestBehind(metric: Derivation | undefined): [string, Derivation] | undefined {
  if (metric?.kind !== 'atBest' || metric.of === metric.by) return undefined;
  return [`${metric.by}_at_best`.slice(-limits.nameLength), { ...metric, of: metric.by }];
}

export function derivationsOf(source: StudySource): { derive: Reading['derive']; selectOn?: string } {
  const { derive: written = {}, metric = '', select_on: selectOn } = source.file;
  const all = new Map(
    Object.entries(written).map(([name, keys]) => [name, derivationOf(source, name, keys)]),
  );
  const best = selectOn === undefined ? bestBehind(all.get(metric)) : undefined;
  if (best && all.has(best[0]) && !isDeepStrictEqual(all.get(best[0]), best[1]))
    source.fail(['derive', best[0]], 'is the name of what tuning looks at. Rename it, or give "select_on".');
  if (best) all.set(...best);
  return { derive: all.size > 0 ? Object.fromEntries(all) : undefined, selectOn: selectOn ?? best?.[0] };
}

/** Defaults are left out, so that they follow what --set changes. */
export function derivationKeys(derivation: Derivation): DerivationKeys {
  const { of } = derivation;
  if (derivation.kind === 'atBest') {
    const { by, goal } = derivation;
    return { value: of, at_best: by, ...(goal !== goalOfMetric(by) && { goal }) };
  }
  const isTime = derivation.unit === 'seconds';
  if (derivation.kind === 'at') return { value: of, at: isTime ? `${derivation.at}s` : derivation.at };
  return { first: of, [derivation.side]: derivation.target, ...(isTime && { in: 'seconds' }) };
}
