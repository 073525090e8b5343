// What `run` and `submit` share: reading the study, saying what is about to run, and sending it.

import { configJson } from '#shared/model/config';
import { fillPlaceholders } from '#shared/model/placeholders';
import type { Study } from '#shared/model/study';
import { defaultOutFolder } from '#shared/node/folders';
import type { PoolClient } from '#shared/node/pool-client';
import { Board } from '#shared/plan/board';
import { warningsBeforeRunning } from '#shared/plan/design-warnings';
import { largestSize, nextStage, studySize } from '#shared/plan/plan';
import { nullStudyOf } from '#shared/plan/variants';
import { count, formatCount, jsonText, printable, shellLine } from '#shared/util/text';
import type { Submitted } from '#shared/wire/api';
import { checkOutFolder } from '../results/result-files.ts';
import { type LoadedStudy, loadStudy } from '../study-file/load.ts';
import { note, printWarnings, type ResultOptions } from './output.ts';

export interface StudyOptions extends ResultOptions {
  set?: string[];
  fresh?: boolean;
  priority?: number;
  null?: boolean;
  dryRun?: boolean;
}

export async function readStudy(argument: string, options: StudyOptions): Promise<LoadedStudy> {
  const { set = [], out } = options;
  const loaded = await loadStudy(argument, set, out);
  if (options.null) loaded.study = nullStudyOf(loaded.study);
  checkOutFolder(out ?? defaultOutFolder(loaded.study.name));
  return loaded;
}

function describeStudy({ study, notes }: LoadedStudy): string[] {
  const { tune, pair, total } = studySize(study);
  const most = largestSize(study);
  const size = `${study.name}: ${count(total, 'shard')} (${tune} tuning, ${pair} paired)${most > total ? `, and up to ${formatCount(most - total)} more` : ''}`;
  return [size, ...notes];
}

/** What the first shard runs: a command's words, or else a description of the call. */
function firstShard(study: Study): { line: string; words?: string[] } {
  const [planned] = nextStage(new Board(study))?.groups.next().value ?? [];
  const { system, config, seed } = planned;
  const { code, runsAs: name = system.name } = system;
  if (code.kind === 'command') {
    const words = fillPlaceholders(code.words, { system: name, config, seed });
    return { line: shellLine(words), words };
  }
  const callee = code.kind === 'python' ? `${code.file}:${code.function}` : study.about.track;
  return { line: `${callee}(${JSON.stringify(name)}, ${configJson(config)}, ${seed})` };
}

export function printDryRun(loaded: LoadedStudy, { json }: StudyOptions): void {
  const { study, snapshots } = loaded;
  const { line, words = null } = firstShard(study);
  const warnings = warningsBeforeRunning(study);
  if (json) {
    const files = snapshots[0]?.files ?? [];
    const plan = {
      name: study.name,
      shards: { ...studySize(study), most: largestSize(study) },
      first_command: line,
      first_words: words,
    };
    process.stdout.write(jsonText({ ...plan, snapshot: snapshots[0]?.id ?? null, files, warnings }));
    return;
  }
  process.stdout.write(
    printable([...describeStudy(loaded), `First ${words ? 'command' : 'call'}: ${line}\n`].join('\n')),
  );
  printWarnings(warnings);
}

/** Sends whichever of the study's files the pool lacks, and then the study. */
export async function sendStudy(
  client: PoolClient,
  loaded: LoadedStudy,
  options: StudyOptions,
  signal?: AbortSignal,
): Promise<Submitted> {
  const { study, archives } = loaded;
  for (const line of describeStudy(loaded)) note(line);
  printWarnings(warningsBeforeRunning(study));
  for (const { id, read } of archives) await client.upload(id, read, signal);
  return client.submit(study, options);
}
