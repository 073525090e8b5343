// Part of the migration to format 5. Until then a shard's key held its study's `extract`, `reduce` and `diverged_if`.
import { readingOfStudy, type Study } from '#shared/model/study';
import type { Database } from '#shared/node/database';
import { hashData } from '#shared/node/hash';
import { DEFAULT_RULES_ID, rulesIdOf } from '#shared/node/reading-ids';
import { shardKeys } from '#shared/node/shard-keys';

function noteKeys(database: Database, study: Study): void {
  const [before, after] = [shardKeys(study, hashData), shardKeys(study)];
  const seeds = new Set([...study.tuningSeeds, ...study.seeds]);
  for (const { name, configs } of study.systems) {
    for (const config of configs) {
      for (const seed of seeds) {
        const key = before(name, config, seed);
        database.write(
          'INSERT OR IGNORE INTO rekeyed SELECT ?, ? WHERE EXISTS (SELECT 1 FROM attempts WHERE key = ?)',
          ...[key, after(name, config, seed), key],
        );
      }
    }
  }
}

/** Gives each shard the key that it would have had with no such rules, and each result the id of its own. */
export function rekey(database: Database): void {
  database.write('CREATE TABLE rekeyed (before TEXT PRIMARY KEY, after TEXT NOT NULL) WITHOUT ROWID');
  for (const { id } of database.all<{ id: string }>('SELECT id FROM studies')) {
    const study: Study = JSON.parse(
      database.first<{ study: string }>('SELECT study FROM studies WHERE id = ?', id)?.study ?? '',
    );
    const rules = rulesIdOf(readingOfStudy(study));
    if (rules === DEFAULT_RULES_ID) continue;
    noteKeys(database, study);
    database.write(
      'UPDATE results SET reading = ? WHERE attempt_id IN (SELECT id FROM attempts WHERE study_id = ?)',
      ...[rules, id],
    );
  }
  for (const table of ['attempts', 'counted', 'checkpoints'])
    database.write(`UPDATE OR REPLACE ${table} SET key = after FROM rekeyed WHERE key = before`);
  database.write('DROP TABLE rekeyed');
}
