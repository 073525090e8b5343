// The environments of a study's counted runs, and of the results that it set aside.
import type { Environment } from '#shared/model/environment';
import type { Database } from '#shared/node/database';
import type { EnvironmentEvidence } from '#shared/report/environments';

const RUNS = 'counted c JOIN attempts a ON a.id = c.attempt_id JOIN results r ON r.attempt_id = a.id';

/** `hasSeveral` says that the study's systems may have environments of their own. */
export function countedEnvironments(
  database: Database,
  studyId: string,
  hasSeveral: boolean,
): EnvironmentEvidence {
  const study = database.first<{ fresh: number; checks: number | null }>(
    'SELECT fresh, checks_environments AS checks FROM studies WHERE id = ?',
    studyId,
  );
  const uses = database.all<EnvironmentEvidence['uses'][number]>(
    `SELECT c.system, c.phase, r.environment, sum(a.study_id != c.study_id) AS cached, count(*) AS runs
     FROM ${RUNS} WHERE c.study_id = ? GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`,
    studyId,
  );
  // A run of its own, where an earlier study had left a result of the same shard in another environment.
  const setAside = study?.fresh
    ? []
    : database.all<EnvironmentEvidence['setAside'][number]>(
        `SELECT before, after, count(*) AS runs FROM (
           SELECT old.environment AS before, r.environment AS after, max(old.position) FROM ${RUNS}
           JOIN attempts other ON other.key = a.key AND other.study_id != a.study_id JOIN results old ON old.attempt_id = other.id
           WHERE c.study_id = ? AND a.study_id = c.study_id AND r.environment IS NOT NULL AND old.position < r.position
             AND other.ending = 'result' AND other.read_of IS NULL AND a.read_of IS NULL
             AND old.environment IS NOT r.environment GROUP BY a.id)
         GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2`,
        studyId,
      );
  const pairings = hasSeveral
    ? database.all<EnvironmentEvidence['pairings'][number]>(
        `SELECT DISTINCT c.system AS baseline, r.environment AS before, theirs.system AS idea, their.environment AS after
         FROM ${RUNS} JOIN counted theirs ON theirs.study_id = c.study_id AND theirs.phase = 'pair' AND theirs.seed = c.seed
         JOIN results their ON their.attempt_id = theirs.attempt_id
         WHERE c.study_id = ? AND c.phase = 'pair' AND their.environment != r.environment ORDER BY 1, 2, 3, 4`,
        studyId,
      )
    : [];
  const ids = [...uses.map(({ environment }) => environment), ...setAside.map(({ before }) => before)];
  const records = database
    .all<{ environment: string }>(
      'SELECT environment FROM environments WHERE id IN (SELECT value FROM json_each(?))',
      JSON.stringify(ids),
    )
    .map(({ environment }): Environment => JSON.parse(environment));
  return {
    wasChecked: Boolean(study?.checks),
    uses,
    setAside,
    pairings,
    records: new Map(records.map((each) => [each.id, each])),
  };
}
