// What each derived metric means, for a reader who has the report and not the study file.
import { couldMean } from '../model/metrics.ts';
import type { Derivation, Reading } from '../model/reading.ts';
import type { AnyReport } from '../wire/report.ts';

/** A derived metric goes by the running mean of a source that has one. */
function sourcePhrase(name: string, reduce: Reading['reduce']): string {
  const rule = Object.entries(reduce).find(([key]) => couldMean(key, name) || couldMean(name, key))?.[1];
  return typeof rule === 'object' ? `${name}, averaged over its last ${rule.mean_last} values,` : name;
}

function definitionOf(derivation: Derivation, reduce: Reading['reduce']): string {
  const of = sourcePhrase(derivation.of, reduce);
  if (derivation.kind === 'atBest')
    return `${of} where ${sourcePhrase(derivation.by, reduce)} is ${derivation.goal === 'minimize' ? 'lowest' : 'highest'}`;
  const isTime = derivation.unit === 'seconds';
  if (derivation.kind === 'at')
    return `the last ${of} up to ${isTime ? `${derivation.at} seconds` : `step ${derivation.at}`}`;
  return `the ${isTime ? 'seconds until' : 'first step at which'} ${of} is at or ${derivation.side} ${derivation.target}`;
}

export const definitionsOf = ({ derive = {}, reduce = {} }: Partial<Reading>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(derive).map(([name, derivation]) => [name, definitionOf(derivation, reduce)]),
  );

/** A report from an earlier coordinator has none. */
export const definitionSentences = ({ definitions = {} }: AnyReport): string[] =>
  Object.entries(definitions).map(([name, meaning]) => `${name} is ${meaning}`);
