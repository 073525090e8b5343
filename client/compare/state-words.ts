// What trackers, tuners and schedulers call the state of a run.
import { plainName } from './names.ts';

/** A run that `failed` may have done so by diverging. One that is `unfinished` was stopped, or has yet to end. */
export type State = 'finished' | 'diverged' | 'failed' | 'unfinished';

const WORDS: Record<State, string> = {
  // ClearML publishes completed tasks, and a Neptune run that has ended is inactive, or earlier idle.
  finished: `finished complete completed done success succeeded successful ok pass passed converged
    published publishing inactive idle keep discard`,
  diverged: 'diverged',
  failed: 'failed fail failure crashed crash killed error errored exception',
  unfinished: `running active started starting in_progress scheduled pending queued waiting created draft new
    submitted initializing preparing provisioning configuring completing paused suspended resizing requeued
    preempted preempting pruned stopped stopping aborted abandoned interrupted cancelled canceled cancelling
    timeout timed_out time_limit deadline out_of_memory out_of_me oom node_fail boot_fail revoked special_exit
    dead probably_dead lost evicted skipped invalid incomplete unfinished partial not`,
};

const STATES = new Map(
  Object.entries(WORDS).flatMap(([state, words]) =>
    words.split(/\s+/).map((word) => [word.replaceAll('_', ''), state as State] as const),
  ),
);

/** Slurm's short codes. Other things are abbreviated alike, so they count only beside `CD`. */
const SLURM_CODE = /^(BF|CA|CF|CG|DL|F|NF|PD|PR|R|RQ|RS|RV|S|SE|ST|TO)$/;

function stateOfWord(text: string): State | undefined {
  // Python prints an enum as `TrialState.PRUNED` or `<TrialState.PRUNED: 2>`, and sacct cuts a word short with +.
  const words =
    plainName(text.replace(/^<?\w*(State|Status|Enum|Type)\.|^STATUS_/, '')).match(/[a-z]+/g) ?? [];
  const whole = STATES.get(words.join(''));
  if (whole) return whole;
  // `CANCELLED by 123` is cancelled, but `completed with errors` is not plainly complete.
  const first = STATES.get(words[0] ?? '');
  return first === 'finished' ? undefined : first;
}

/** The meaning of those of a column's values that are known. Some depend on their company. */
export function statesOf(values: readonly string[]): Map<string, State> {
  const states = new Map<string, State>();
  for (const value of values) {
    const state = values.includes('CD') && SLURM_CODE.test(value) ? 'unfinished' : stateOfWord(value);
    if (state || value === 'CD') states.set(value, state ?? 'finished');
  }
  // It is Ray Tune's word for success. Beside another word for that, it means what it says.
  const hasSuccess = [...states.values()].includes('finished');
  for (const value of values) {
    if (/^(\w+\.)?terminated$/i.test(value)) states.set(value, hasSuccess ? 'unfinished' : 'finished');
  }
  return states;
}
