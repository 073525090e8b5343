// Columns that say whether a run finished: a state, an exit code, a yes or no, or an error message.
import { isConfig, isDeclaredMetric, isSeedName } from './columns.ts';
import { plainName } from './names.ts';
import { isMissing, isNumber, truthOf } from './numbers.ts';
import { type State, statesOf } from './state-words.ts';
import { type Column, type Table, textOf } from './table.ts';

const STATE =
  /(^|_)(state|status|outcome)$|^(result|st|(run_|job_|pod_)?phase|(exit|end|stop|termination)_reason)$/;
/** Only these names promise a run's state. Under the others, such as `hidden_state`, it takes known words. */
const PLAIN_STATE = /^((run|job|trial|task|sys|slurm)_)?(state|status)(_?code)?$/;
const EXIT_CODE = /(^|_)(exit_?(code|status)|return_?code|retcode)$|^(exit|rc)$/;
/** These hold exit codes in one file, and HTTP's codes or a numbering of states in the next. */
const OTHER_CODE = /(^|_)(status|state|error|err|result)_?code$|^(code|errno|(exit|term|kill)_signal)$/;
const MESSAGE = /^(error(_(file|message|msg))?|exception|traceback|fail_trace|failure_reason)$/;
const OWNER = '^((run|job|trial|task|training|sys|props)_)?((is|has|was)_)?';
const YES_IF_FINISHED = new RegExp(`${OWNER}(done|finished|completed?|success(ful)?|succeeded|ok)$`);
const YES_IF_FAILED = new RegExp(`${OWNER}(failed|crashed|killed|error|errored)$`);
const YES_IF_UNFINISHED = new RegExp(
  `${OWNER}(running|active|pruned|aborted|cancell?ed|interrupted|preempted|timed_?out|timeout|oom|incomplete|unfinished)$`,
);
const NAMES = [STATE, EXIT_CODE, OTHER_CODE, MESSAGE, YES_IF_FINISHED, YES_IF_FAILED, YES_IF_UNFINISHED];

/** Among as many unknown values these prove nothing: `OK` may be Oklahoma, and `New York` is not new. */
const EVERYDAY = /^(OK|CD|[Nn]ew\b.*|(in)?active|idle|lost|dead|draft|partial|keep|not\b.*)$/;
const SUCCESS = /^(finished|completed?|succeeded|success|done)$/i;
/** Slurm adds the signal, as in `0:9`. */
const CODE = /^-?\d+([.,]0+|:\d+)?$/;
/** What a time limit or a signal leaves, and no numbering of states does. */
const SIGNAL_CODE = /^(-\d+|12[4-9]|1[3-5]\d|255|\d+:\d+)$/;

export const isBlank = (text: string): boolean => isMissing(text) || /^nan$/i.test(text);

const isFree = (column: Column): boolean =>
  !isConfig(column) && !isDeclaredMetric(column) && !isSeedName(column.name);

export const mayHoldStates = (column: Column): boolean =>
  isFree(column) && NAMES.some((pattern) => pattern.test(plainName(column.name)));

/** Under any other name, a column holds states if it has nothing else, and a plain word for success among them. */
export function showsStates({ rows }: Table, column: Column): boolean {
  const row = rows.find((each) => !isBlank(textOf(each, column)));
  if (!row || !isFree(column) || statesOf([textOf(row, column)]).size === 0) return false;
  const values = [...new Set(rows.map((each) => textOf(each, column)))].filter((text) => !isBlank(text));
  const states = statesOf(values);
  return (
    states.size === values.length &&
    new Set(states.values()).size > 1 &&
    values.some((value) => SUCCESS.test(value))
  );
}

export const promisesStates = ({ name }: Column): boolean => PLAIN_STATE.test(plainName(name));

export const isExitCode = ({ name }: Column): boolean => EXIT_CODE.test(plainName(name));

const isRunStatus = (column: Column): boolean =>
  promisesStates(column) && plainName(column.name).endsWith('status');

function wordStates(column: Column, values: readonly string[]): Map<string, State> {
  const states = statesOf(values);
  const isChance =
    2 * states.size <= values.length && [...states.keys()].every((value) => EVERYDAY.test(value));
  return isChance && !isRunStatus(column) ? new Map() : states;
}

/** The meaning of the column's different `values`, as far as it is known. Empty if the column is something else. */
export function meaningsIn(column: Column, values: readonly string[]): Map<string, State> {
  const name = plainName(column.name);
  const each = (stateOf: (value: string) => State): Map<string, State> =>
    new Map(values.map((value) => [value, stateOf(value)]));
  const byTruth = (yes: State, no: State): Map<string, State> => each((value) => (truthOf(value) ? yes : no));

  const areCodes = values.every((value) => CODE.test(value));
  const showsSignal = values.includes('0') && values.some((value) => SIGNAL_CODE.test(value));
  if (areCodes && OTHER_CODE.test(name) && values.includes('200'))
    return each((value) => (/^2\d\d$/.test(value) ? 'finished' : 'failed'));
  const hasZero = values.some((value) => !/[1-9]/.test(value));
  const isCode = OTHER_CODE.test(name) && (name === 'code' ? showsSignal : hasZero);
  if (areCodes && (isExitCode(column) || isCode || (isRunStatus(column) && showsSignal)))
    return each((value) => (/[1-9]/.test(value) ? 'failed' : 'finished'));
  if (isExitCode(column)) {
    const codes = values.filter((value) => CODE.test(value));
    return new Map([...statesOf(values), ...meaningsIn(column, codes)]);
  }

  // A count of errors, or a status, may be 0 or 1 without meaning no or yes.
  const mayBeCount = (name === 'error' || STATE.test(name)) && values.some(isNumber);
  if (!mayBeCount && values.every((value) => truthOf(value) !== undefined)) {
    if (YES_IF_FINISHED.test(name)) return byTruth('finished', 'unfinished');
    if (YES_IF_FAILED.test(name)) return byTruth('failed', 'finished');
    if (YES_IF_UNFINISHED.test(name)) return byTruth('unfinished', 'finished');
    if (isRunStatus(column)) return byTruth('finished', 'unfinished');
  }
  if (MESSAGE.test(name) && !values.some(isNumber))
    return each((value) => (truthOf(value) === false || /^ok$/i.test(value) ? 'finished' : 'failed'));
  const mayBeWords = STATE.test(name) || OTHER_CODE.test(name) || !mayHoldStates(column);
  return mayBeWords ? wordStates(column, values) : new Map();
}
