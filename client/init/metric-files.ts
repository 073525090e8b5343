// The files that a script writes its metrics to, and their names there.

import { posix } from 'node:path';
import type { Launch, Logger, MetricFiles } from './launch.ts';
import { keysOf, lightningMetrics, scalarNames, switchAbove } from './logged.ts';
import { isOutside, knownFolder, writtenPath } from './paths.ts';
import { argument, keyword, stringsIn } from './python-source.ts';
import { chooseMetrics, named, type Reported } from './reported.ts';
import { trainerFiles } from './trainer-files.ts';

const FILES = { csv: ['metrics.csv'], events: ['*.tfevents.*'], either: ['metrics.csv', '*.tfevents.*'] };
const WRITES_TABLES = /\bjson\.dump|\bcsv\.\w*[wW]riter|\.to_csv\(|\bsave_pretrained\(/;
const RESULTS_FILE = /(metric|result|log|history|score|stats|progress)[^/]*\.(csv|jsonl?)$/i;

function lightningLoggers({ program, loggers = [] }: Launch): Logger[] {
  const made = (kind: Logger['kind'], callee: RegExp): Logger[] =>
    program.placedCalls(callee).map(({ args, at }) => ({
      kind,
      folder: argument(args, 0, 'save_dir', 'root_dir') ?? '',
      at,
    }));
  const byDefault = program
    .calls(/\bTrainer/)
    .filter((args) => (keyword(args, 'logger') ?? 'True') === 'True')
    .map(
      (args): Logger => ({
        kind: 'either',
        folder: `join(${keyword(args, 'default_root_dir') ?? (args.join().includes('**') ? 'None' : '"."')}, "lightning_logs")`,
      }),
    );
  return [...made('csv', /\bCSVLogger/), ...made('events', /\bTensorBoardLogger/), ...loggers, ...byDefault];
}

function loggerFiles(launch: Launch, loggers: Logger[], reported: Reported[]): MetricFiles[] {
  return loggers.map(({ kind, folder: expression, at }) => {
    const { pattern, passed } = writtenPath(expression, launch);
    const folder = knownFolder(pattern);
    const off = at === undefined ? undefined : switchAbove(launch, at);
    const obstacle =
      (isOutside(pattern) &&
        `logs to ${pattern}, which its runs would share. Have it log to a relative path`) ||
      (off &&
        !passed.has(off) &&
        `logs to files only with ${off.spelling}. For their full precision, pass that`);
    if (obstacle)
      return {
        patterns: [],
        reported,
        passed: new Map(),
        todo: [`The script ${obstacle}, and add metrics_from.`],
      };
    const isAlone =
      folder !== '.' &&
      loggers.every((other) => other.kind === kind || other.kind === 'either') &&
      !WRITES_TABLES.test(launch.program.skeleton);
    const narrow = FILES[kind].map((name) => `${folder}/**/${name}`.replace(/^\.\//, ''));
    return { patterns: isAlone ? [folder] : narrow, reported, passed };
  });
}

/** Writers in variables of their own, as for training and validation, are read together and told apart by folder. */
function writerFiles(launch: Launch): MetricFiles[] {
  const { program } = launch;
  const writers = program.placedCalls(/\bSummaryWriter|\bcreate_file_writer/).map(({ args, at }) => {
    const folder = argument(args, 0, 'log_dir', 'logdir') ?? '"runs/*"';
    const variable = /^[\w.]*?(\w+) *=/.exec(program.linesAround(at)[0] ?? '')?.[1];
    const label = posix.basename(writtenPath(folder, launch).pattern);
    return { kind: 'events' as const, folder, at, variable, label, names: scalarNames(launch, variable) };
  });
  const found = loggerFiles(launch, writers, scalarNames(launch).map(named));
  const areApart = (['variable', 'label'] as const).every(
    (key) => new Set(writers.map((writer) => writer[key])).size === writers.length,
  );
  if (writers.length < 2 || !areApart || found.some(({ todo }) => todo)) return found;
  const reported = writers.flatMap(({ label, names }) =>
    names.flatMap((name) => {
      const isShared = writers.filter((writer) => writer.names.includes(name)).length > 1;
      return isShared ? (label.includes('*') ? [] : named(`${label} ${name}`)) : { name, context: label };
    }),
  );
  const patterns = [...new Set(found.flatMap((each) => each.patterns))];
  return [{ patterns, reported, passed: new Map(found.flatMap(({ passed }) => [...passed])) }];
}

/** A CSV or JSON file of the script's own. Which names go into which file is not followed, so there must be one. */
function ownFile(launch: Launch): MetricFiles[] {
  const { program } = launch;
  const opened = program
    .placedCalls(/(?<![\w.])open/)
    .filter(({ args, at }) => /^["'][wa]/.test(argument(args, 1, 'mode') ?? '') && !switchAbove(launch, at))
    .map(({ args }) => writtenPath(args[0] ?? '', launch))
    .filter(({ pattern }) => RESULTS_FILE.test(pattern) && !isOutside(pattern));
  const [file] = opened;
  if (!file || opened.some(({ pattern }) => pattern !== file.pattern)) return [];
  const columns = (expression = ''): string[] =>
    /^[[(][^()[\]{}]*[\])]$/.test(expression) ? stringsIn(expression) : keysOf(program, expression);
  const names = file.pattern.endsWith('.csv')
    ? program.calls(/\.writerow|\.DictWriter/).flatMap((args) => columns(argument(args, 0, 'fieldnames')))
    : program
        .calls(file.pattern.endsWith('.json') ? /\bjson\.dump/ : /\bjson\.dumps?/)
        .flatMap(([value = '']) => (/\{[^}]*[[{]\s*["'\]}]/.test(value) ? [] : keysOf(program, value)));
  const reported = names.map(named);
  return [{ ...file, patterns: [file.pattern.replace(/[^/]*\*[^/]*\//g, '**/')], reported }];
}

function lightningFiles(launch: Launch): MetricFiles[] {
  const reported = lightningMetrics(launch);
  const loggers = lightningLoggers(launch);
  if (loggers.length > 0) return loggerFiles(launch, loggers, reported);
  const todo = [
    'Found no Lightning logger that writes files. Add a CSVLogger, and its folder to metrics_from.',
  ];
  return [{ patterns: [], reported, passed: new Map(), todo }];
}

/** The first that have a metric to compare on, or else why none can be read. */
export function metricFilesOf(launch: Launch): MetricFiles | undefined {
  const isLightning = /\b(?:from|import) (?:pytorch_)?lightning\b/.test(launch.program.skeleton);
  const found = [
    ...(isLightning ? lightningFiles(launch) : [trainerFiles(launch) ?? []].flat()),
    ...writerFiles(launch),
    ...ownFile(launch),
  ];
  return (
    found.find(({ patterns, reported }) => patterns.length > 0 && chooseMetrics(reported).metric) ??
    found.find(({ patterns }) => patterns.length === 0)
  );
}
