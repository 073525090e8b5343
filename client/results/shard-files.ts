// The part of --out that comes from single shards: curves.csv, and each shard's log and artifacts.
import { appendFileSync, createWriteStream, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { describeConfig } from '#shared/model/config';
import { safeSegment } from '#shared/node/folders';
import { sha256 } from '#shared/node/hash';
import type { PoolClient } from '#shared/node/pool-client';
import { csvLine } from '#shared/report/formats/csv';
import type { RunOutputs } from '#shared/wire/api';

/** Marks a `shards` folder as ours to replace. */
const MARKER = '.pairgrid';

/** A name that had to be changed gets a hash, so that two cannot end up the same. */
function segment(text: string): string {
  const safe = safeSegment(text);
  return safe === text ? safe : `${safe}-${sha256(text).slice(0, 8)}`;
}

async function writeShardFolder(client: PoolClient, shards: string, run: RunOutputs): Promise<void> {
  const { system, config, seed, log, artifacts } = run;
  if (!log && !artifacts) return;
  if (!existsSync(shards)) {
    mkdirSync(shards);
    writeFileSync(join(shards, MARKER), '');
  }
  const folder = join(
    shards,
    segment(system),
    segment(describeConfig(config, ',') || 'default'),
    `seed-${seed}`,
  );
  mkdirSync(folder, { recursive: true });
  if (log)
    await pipeline(
      'text' in log ? [log.text] : client.blob(log.blob),
      createWriteStream(join(folder, 'output.log')),
    );
  if (!artifacts) return;
  mkdirSync(join(folder, 'artifacts'), { recursive: true });
  await (await import('#shared/node/archive')).unpackTree(client.blob(artifacts), join(folder, 'artifacts'));
}

export async function writeShardFiles(client: PoolClient, studyId: string, out: string): Promise<void> {
  const shards = join(out, 'shards');
  const curvesFile = join(out, 'curves.csv');
  if (existsSync(join(shards, MARKER))) rmSync(shards, { recursive: true });
  writeFileSync(curvesFile, csvLine(['system', 'config', 'seed', 'metric', 'step', 'value']));

  // Blobs wait for the end of the list, which would time out behind a long download.
  const withBlobs: RunOutputs[] = [];
  for await (const run of client.outputs(studyId)) {
    const shard = [run.system, describeConfig(run.config), run.seed];
    const rows = Object.entries(run.curves).flatMap(([metric, points]) =>
      points.map(([step, value]) => csvLine([...shard, metric, step, value ?? Number.NaN])),
    );
    appendFileSync(curvesFile, rows.join(''));
    if (run.artifacts || (run.log && 'blob' in run.log)) withBlobs.push({ ...run, curves: {} });
    else await writeShardFolder(client, shards, run);
  }
  for (const run of withBlobs) await writeShardFolder(client, shards, run);
}
