// What a file's name says about the metrics in it.
import { splitPatterns } from '#shared/model/path-patterns';

const EVENTS = /tfevents(?!.*\.(?:profile-empty|gz|zip|tmp)$)/;
const TEXT = /\.(?:[ct]sv|jsonl?|ndjson|txt|log)$/i;
const NOT_METRICS = new RegExp(
  [
    '(?:config|args|arguments|options|opts?|h?params|hyperparam[a-z]*|settings|metadata|dataset_info|index)\\.\\w+$',
    '(?:tokenizer|vocab|merges|special_tokens|added_tokens|package|requirements)[^/]*$',
    '(?:predictions?|preds|submission|generations|samples)(?:[_.-](?!.*(?:results|metrics|scores))[^/]*)$',
  ]
    .map((name) => `(?:^|[/_.-])${name}`)
    .join('|'),
  'i',
);
const CACHE = /(?:^|\/)(?:\.git|\.cache|node_modules|site-packages)\//;
const TRAINER_STATE = /(?:checkpoint-(\d+)\/)?trainer_state\.json$/;

export const baseNameOf = (file: string): string => file.slice(file.lastIndexOf('/') + 1);

export const isEventFile = (file: string): boolean => EVENTS.test(baseNameOf(file));

export const isLog = (file: string): boolean => /\.(?:txt|log)$/i.test(file);

export const hasMetricsEnding = (baseName: string): boolean => EVENTS.test(baseName) || TEXT.test(baseName);

/** Whether a file that only lies in a folder is worth a look. */
export const couldHoldMetrics = (file: string): boolean =>
  !CACHE.test(file) && (isEventFile(file) || (TEXT.test(file) && !NOT_METRICS.test(baseNameOf(file))));

/** The last part of each pattern that picks files by their names, and not just all that is in a folder. */
export const baseNamePatterns = (patterns: readonly string[]): string[] =>
  splitPatterns(patterns)
    .wanted.map(baseNameOf)
    .filter((last) => /^\.*[^*?[.][^*?[]*$|\.\w+$/.test(last) && !/\*\.(?:[ct]sv|jsonl?|ndjson)$/.test(last));

/** Hugging Face's Trainer saves its whole history in each checkpoint. The copies of one history share a `run`. */
export function trainerStateOf(file: string): { run: string; checkpoint: number } | undefined {
  const match = TRAINER_STATE.exec(file);
  return match
    ? { run: file.slice(0, match.index), checkpoint: Number(match[1] ?? Number.MAX_VALUE) }
    : undefined;
}
