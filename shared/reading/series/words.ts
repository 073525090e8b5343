// What the words in names and headings mean.
import type { Goal } from '../../model/study-keys.ts';

export type Split = 'train' | 'val' | 'test';

export const SPLIT_WORDS =
  'train(?:ing)?|trn|val(?:id(?:ation|ating|ate)?)?|dev|eval(?:uation|uating|uate)?|test(?:ing)?';
const SPLIT_WORD = new RegExp(`^(?:${SPLIT_WORDS})$`);

export const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/\p{L}+|\d+/gu) ?? [];

export function splitOfWord(word: string): Split | undefined {
  if (!SPLIT_WORD.test(word)) return undefined;
  return word.startsWith('tr') ? 'train' : word.startsWith('te') ? 'test' : 'val';
}

/** The data that a name or a heading speaks of. */
export const splitOf = (text = ''): Split | undefined => wordsOf(text).map(splitOfWord).findLast(Boolean);

export const isHeldOut = (text?: string): boolean => (splitOf(text) ?? 'train') !== 'train';

/** The same for `Val`, `validation` and `Validation set`, or for `rank 0 mean` and `avg rank0`. */
export const labelKey = (labels: string): string =>
  wordsOf(labels)
    .filter((word) => word !== 'set')
    .map((word) => splitOfWord(word) ?? word.replace(/^(?:avg|average)$/, 'mean'))
    .sort()
    .join(' ');

const LOSS = /^(?:loss|losses)$/;
const LOSS_NAMES =
  'r?mse|rmsle|mae|nll|b?ce|xent|elbo|ppl|perplexity|m?log[_ ]?loss|cross[_ -]?entropy|huber|hinge|bp[bcd]';
const NAMED_LOSS = new RegExp(`(?<![a-z])(?:${LOSS_NAMES})(?![a-z])`, 'i');
const COST = /(?<![a-z])(?:cost|objective|obj|criterion)(?![a-z])/i;
/** With one of these, the name is that of a setting or a record, which may be infinite in a healthy run. */
const NOT_A_LOSS = /^(?:best|min|max|lowest|prev|previous|scale|scaler|weight|coef|target|std|var|ratio)$/;
const PLAIN = /^(?:tr|total|avg|average|mean|running|smoothed|current|epoch|batch|step|iter|lm|rank|\d+)$/;

/** `loss` is the one that is trained on, `sideLoss` one of its terms or one of several, and `cost` may be either or neither. */
export type Role = 'loss' | 'sideLoss' | 'cost' | 'gradient';

const isPlain = (word: string): boolean =>
  LOSS.test(word) || PLAIN.test(word) || splitOfWord(word) !== undefined;

/** As `train_loss`, `val_mse` and `cost` are, where `aux_loss` and `time cost` are not. */
export function isWholeLoss(name: string): boolean {
  const words = wordsOf(name);
  const rest = words.join(' ').replace(NAMED_LOSS, 'loss').replace(COST, 'loss').split(' ');
  return rest.some((word) => LOSS.test(word)) && rest.every(isPlain);
}

const RISING_SCORE =
  /^(?:recall|precision|map|ap|ndcg|mrr|hits?|bleu|rouge|m?iou|dice|psnr|ssim|spearman|pearson|success|top)$/;
const FALLING_SCORE = /^(?:wer|cer|eer|fid|m?logloss)$/;

/** For names too loose to settle a study's goal, which still show whether a run is learning. */
export function goalOfScore(name: string): Goal | undefined {
  const words = wordsOf(name.replace('mAP', 'map').replace('IoU', 'iou'));
  if (words.some((word) => NOT_A_LOSS.test(word))) return undefined;
  if (words.some((word) => FALLING_SCORE.test(word))) return 'minimize';
  return words.some((word) => RISING_SCORE.test(word)) ? 'maximize' : undefined;
}

/** What a name says of a run's health. */
export function roleOf(name: string): Role | undefined {
  if (!/loss|norm/i.test(name) && !NAMED_LOSS.test(name))
    return COST.test(name) && isWholeLoss(name) ? 'cost' : undefined;
  const words = wordsOf(name);
  if (words.some((word) => NOT_A_LOSS.test(word))) return undefined;
  if (/grad(?:ient)?s? ?(?:l 2 |2 )?norm|\bg ?norm|^(?:total )?norm$/.test(words.join(' ')))
    return 'gradient';
  if (!words.some((word) => LOSS.test(word))) return NAMED_LOSS.test(name) ? 'sideLoss' : undefined;
  return words.every(isPlain) ? 'loss' : 'sideLoss';
}
