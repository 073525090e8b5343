// Tells the rows of a data set, or predictions for them, from metrics.
import { isCounterColumn } from './rows.ts';

const PREDICTION = /^(?:y_?)?(?:pred(?:s|icted|ictions?)?(?:_\w+)?|logits?|true|hat|prompt|bbox|input_ids)$/i;
const EXAMPLE =
  /^(?:(?:\w+_)?id|idx|index|labels?|targets?|text|input|output|question|answer|image|file_?name|path)$/i;

export const areExamples = (names: readonly string[]): boolean =>
  !names.some(isCounterColumn) &&
  (names.some((name) => PREDICTION.test(name) && !/loss|err|acc|time/i.test(name)) ||
    (names.filter((name) => EXAMPLE.test(name)).length > 1 && !names.some((name) => /loss|acc/i.test(name))));
