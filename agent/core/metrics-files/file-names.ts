// What a file's name says about the metrics in it.
import { splitPatterns } from '#shared/model/path-patterns';
import { baseNameOf, isEventFile } from '#shared/reading/files/places';

const TEXT = /\.(?:[ct]sv|jsonl?|ndjson|txt|log)$/i;
const SETTINGS =
  /(?:^|[_.-])(?:config|args|arguments|options|opts?|h?params|hyperparam[a-z]*|settings|metadata|dataset_info|index)\.\w+$/i;
const DATA =
  /(?:^|[_.-])(?:tokenizer|vocab|merges|(?:special|added)_tokens|package|requirements|predictions?|preds|submission|generations|samples)[_.-]/i;
/** Outweighs a word of the two above, which may then name a system, as in `results_tokenizer.json`. */
const RESULTS = /results?|metrics(?!_config)|scores|history|progress|(?:^|[_.-])log[_.-]/i;
const NOT_EVENTS = /\.(?:profile-empty|gz|zip|tmp)$/;
const CACHE = /(?:^|\/)(?:\.git|\.cache|node_modules|site-packages)\//;
const TRAINER_STATE = /(?:checkpoint-(\d+)\/)?trainer_state\.json$/;

export const isLog = (file: string): boolean => /\.(?:txt|log)$/i.test(file);

export const hasMetricsEnding = (baseName: string): boolean => isEventFile(baseName) || TEXT.test(baseName);

/** Whether a file that only lies in a folder is worth a look. */
export function couldHoldMetrics(file: string): boolean {
  const name = baseNameOf(file);
  if (CACHE.test(file)) return false;
  if (isEventFile(name)) return !NOT_EVENTS.test(name);
  return TEXT.test(name) && (RESULTS.test(name) || !(SETTINGS.test(name) || DATA.test(name)));
}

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
