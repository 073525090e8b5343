// A study, as the consoles show it.

import { text } from 'node:stream/consumers';
import { limits } from '#shared/model/limits';
import type { StudyView } from '#shared/wire/views';
import { currentStatus } from '../dispatch/status.ts';
import type { StudyRecord } from '../ledger/ledger.ts';
import { reportStream } from '../ledger/reports.ts';
import type { Zoom } from './grids.ts';
import type { Pool } from './route.ts';
import type { WatchedStudy } from './watched-study.ts';

export const isLarge = ({ shards }: StudyRecord): boolean => shards > limits.smallStudyShards;

async function addFinalFigures(
  { ledger, activity }: Pool,
  record: StudyRecord,
  watched: WatchedStudy,
): Promise<void> {
  try {
    watched.finalFigures = JSON.parse(await text(await reportStream(ledger, record, 'figures')));
  } catch (error) {
    activity.unwatch(record.id);
    throw error;
  }
}

/** It answers at once, but for the first look at a study and the first after it has finished. */
export function studyView(pool: Pool, record: StudyRecord, zoom: Zoom = {}): StudyView | Promise<StudyView> {
  const { ledger, supervisor, activity } = pool;
  const status = currentStatus(pool, record);
  const isFinished = record.state === 'finished';
  // A large study's report takes seconds to make, so its last view is kept.
  const isKept = isFinished && isLarge(record) && Object.values(zoom).every((range) => !range);
  const kept = isKept && ledger.finalView(record.id);
  if (kept) return { ...kept, status };

  const watched = activity.watch(record.id);
  const lacksVerdict = isFinished && !watched.finalFigures;
  if (!watched.isLoaded || lacksVerdict) {
    if (lacksVerdict) watched.reported ??= addFinalFigures(pool, record, watched);
    watched.waiters++;
    // Asked afresh, since a strike or a retry may have come meanwhile.
    return Promise.all([watched.reported, watched.loaded])
      .then(() => studyView(pool, ledger.studyRecords(record.id)[0] ?? record, zoom))
      .finally(() => watched.waiters--);
  }
  const view = watched.view(supervisor.dispatcher.state, status, zoom);
  if (isKept) supervisor.attempt(() => ledger.keepFinalView(record.id, view));
  return view;
}
