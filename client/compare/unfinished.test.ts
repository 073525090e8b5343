import { expect, it } from 'vitest';
import { compared, scores, warning } from '../../test/support/compared.ts';

const LOSS = { metric: 'loss' };
/** Three pairs, in which the idea's last run has the state `odd` and the score `score`. */
const table = (column, usual, odd, score = 9) => [
  `system,seed,loss,${column}`,
  ...['baseline,0,5', 'baseline,1,6', 'baseline,2,7', 'idea,0,3', 'idea,1,4'].map((row) => `${row},${usual}`),
  `idea,2,${score},${odd}`,
];
const ALL = [3, 4, 9];

it.each(
  [
    ['State', 'finished', 'crashed,killed,failed,running,pending,preempted,preempting'],
    ['status', 'FINISHED', 'FAILED,KILLED,RUNNING,SCHEDULED'],
    ['state', 'COMPLETE', 'PRUNED,FAIL,WAITING'],
    ['state', 'TrialState.COMPLETE', 'TrialState.PRUNED,<TrialState.FAIL: 3>'],
    ['status', 'TERMINATED', 'ERROR,PAUSED'],
    ['status', 'finished', 'terminated,Timed out,not finished'],
    ['status', 'COMPLETED', 'INTERRUPTED,TIMEOUT,QUEUED,PROBABLY_DEAD'],
    ['status', 'published', 'stopped,in_progress,created,Aborted'],
    ['sys/state', 'Inactive', 'Active'],
    ['JobState', 'COMPLETED', 'OUT_OF_MEMORY,OUT_OF_ME+,CANCELLED by 123,CANCELLED+,NODE_FAIL,DEADLINE'],
    ['ST', 'CD', 'TO,CA'],
    ['run_status', 'ok', 'error: CUDA out of memory'],
    ['status', '', 'failed'],
    ['status', 'True', 'False'],
    ['status', '0', '137'],
    ['status_code', '0', '137,1'],
    ['statusCode', '200', '500'],
    ['error_code', '0', '2'],
    ['phase', 'Succeeded', 'Failed,Running'],
    ['ended_as', 'completed', 'killed'],
    ['done', 'True', 'False'],
    ['is_finished', '1', '0'],
    ['sys/failed', 'False', 'True'],
    ['hasCrashed', 'false', 'true'],
    ['running', 'no', 'yes'],
    ['run.active', 'False', 'True'],
    ['exit_code', '0', '1,-9'],
    ['returncode', '0.0', '137.0'],
    ['ExitCode', '0:0', '0:9,1:0'],
    ['error', '', 'RuntimeError: CUDA'],
  ].flatMap(([column, usual, odds]) => odds.split(',').map((odd) => [column, odd, usual])),
)('leaves out a row whose %s is %s, beside %j', (column, odd, usual) => {
  const report = compared(table(column, usual, odd), LOSS);
  expect(report.systems[1].per_seed).toEqual([3, 4]);
  expect(warning(report, 'skipped_rows')).toBe(
    `Left out 1 row: line 7 (a run that did not finish: ${column} is "${odd}").`,
  );
});

it.each(['wedged', 'completed with errors'])(
  'leaves out the unknown state %s until it is vouched for',
  (odd) => {
    const lines = table('status', 'finished', odd);
    expect(warning(compared(lines), 'skipped_rows')).toContain(
      `"${odd}", which is not known to mean finished`,
    );
    expect(scores(lines, { finished: [odd.toUpperCase()] }).idea).toEqual(ALL);
  },
);

it('says so when it knows none of the states, and learns them from --finished', () => {
  const lines = table('Status', 'fertig', 'abgebrochen');
  expect(compared(lines).limitations).toContain('Status holds "fertig" and "abgebrochen"');
  expect(scores(lines, { finished: ['fertig'] }).idea).toEqual([3, 4]);
});

it.each([
  ['state', 'Texas', 'CA', 'no state that pairgrid knows'],
  ['state', 'OK', 'TX', 'no state that pairgrid knows'],
  ['result', 'won', 'lost', 'these. With 3 pairs'],
  ['done', 'False', 'False', 'done is never true'],
  ['status', 'finished', '', 'Counted 1 row with no status as finished'],
  ['pruned', 'True', 'True', 'as a setting is'],
  ['phase', 'train', 'test', 'these. With 3 pairs'],
  ['code', '0', '1', 'these. With 3 pairs'],
  ['status_code', '200', '201', 'these. With 3 pairs'],
  ['unit_tests', 'pass', 'fail', 'these. With 3 pairs'],
  ['hidden_state', '64', '128', 'these. With 3 pairs'],
  ['config.state', 'warm', 'running', 'these. With 3 pairs'],
  ['error', '0.25', '1', 'these. With 3 pairs'],
  ['timeout', '60', '0', 'these. With 3 pairs'],
])('keeps every row where %s is %s or %j', (column, usual, odd, said) => {
  const report = compared(table(column, usual, odd), LOSS);
  expect(report.systems[1].per_seed).toEqual(ALL);
  expect(report.warnings.map(({ code }) => code)).not.toContain('skipped_rows');
  expect(report.limitations).toMatch(said);
});

it('does not take the metric or the systems for states', () => {
  const lines = ['state,seed,success', 'active,0,0', 'active,1,1', 'idle,0,1', 'idle,1,1'];
  expect(scores(lines, { baseline: 'active', metric: 'success', goal: 'maximize' }).active).toEqual([0, 1]);
});

it.each([
  ['crashed', 'NaN', [3, 4, null]],
  ['diverged', 9, [3, 4, null]],
  ['running', 'NaN', [3, 4]],
  ['crashed', 'Traceback', [3, 4]],
])('counts a run that is %s with %s as diverged only if it is', (state, score, expected) => {
  expect(scores(table('state', 'finished', state, score)).idea).toEqual(expected);
});

it('heeds the states in a wide table, of the compared systems alone', () => {
  const lines = [
    'seed,baseline,idea,other,idea_status,other_status,exit_code',
    '0,5,3,1,done,failed,0',
    '1,6,9,1,killed,done,0',
    '2,7,4,1,done,done,0',
    '3,8,9,1,done,done,1',
  ];
  expect(scores(lines, LOSS)).toEqual({ baseline: [5, 7], idea: [3, 4] });
  expect(warning(compared(lines, LOSS), 'skipped_rows')).toContain('Left out 2 rows: line 3');
});

it('gives the states as the reason when nothing is left to pair', () => {
  expect(() => compared(table('state', 'running', 'finished'))).toThrow(
    /Nothing can be paired.*Left out 5 rows.*state is "running"/,
  );
});
