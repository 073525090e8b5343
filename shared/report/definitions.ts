// What each derived metric means, for a reader who has the report and not the study file.
import type { Derivation, Reading } from '../model/reading.ts';
import type { AnyReport } from '../wire/report.ts';

function definitionOf(derivation: Derivation): string {
  const { of } = derivation;
  if (derivation.kind === 'atBest')
    return `${of} where ${derivation.by} is ${derivation.goal === 'minimize' ? 'lowest' : 'highest'}`;
  const isTime = derivation.unit === 'seconds';
  if (derivation.kind === 'at')
    return `the last ${of} up to ${isTime ? `${derivation.at} seconds` : `step ${derivation.at}`}`;
  return `the ${isTime ? 'seconds until' : 'first step at which'} ${of} is at or ${derivation.side} ${derivation.target}`;
}

export const definitionsOf = ({ derive = {} }: Pick<Reading, 'derive'>): Record<string, string> =>
  Object.fromEntries(Object.entries(derive).map(([name, derivation]) => [name, definitionOf(derivation)]));

/** A report from an earlier coordinator has none. */
export const definitionSentences = ({ definitions = {} }: AnyReport): string[] =>
  Object.entries(definitions).map(([name, meaning]) => `${name} is ${meaning}`);
