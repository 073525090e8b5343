// Which state each of pause, resume, cancel and retry leads to.

import { InputError } from '#shared/util/errors';
import { hasEnded, type Steering, type StudyState } from '#shared/wire/api';

/** Asking for the state that a study is in is no error. A finished study can be retried, in case results were struck. */
export function stateAfter(id: string, state: StudyState, steering: Steering): StudyState {
  if (steering === 'retry') return state === 'paused' ? state : 'running';
  if (!hasEnded(state))
    return ({ pause: 'paused', resume: 'running', cancel: 'cancelled' } as const)[steering];
  if (steering === 'cancel' && state === 'cancelled') return state;
  const fix =
    state === 'finished'
      ? `"pairgrid report ${id}" prints its report.`
      : `"pairgrid retry ${id}" runs what is missing.`;
  throw new InputError(`Study ${id} has ended (${state}), so there is nothing to ${steering}. ${fix}`);
}
