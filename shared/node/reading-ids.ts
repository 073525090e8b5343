// Names the way in which a result was read: its study's rules, and after a hyphen its needs and the reader's version.
import { DEFAULT_READING, type Reading } from '../model/reading.ts';
import { neededMetrics, readingOfStudy, type Study } from '../model/study.ts';
import { READER_VERSION } from '../reading/run-reader.ts';
import { hashData } from './hash.ts';

/** The whole id of a result from before transcripts, of which only the rules are known. */
export const rulesIdOf = (reading: Reading): string => hashData(reading).slice(0, 12);

export const DEFAULT_RULES_ID = rulesIdOf(DEFAULT_READING);

export const readingIdOf = (study: Study, reader: number = READER_VERSION): string =>
  `${rulesIdOf(readingOfStudy(study))}-${hashData([neededMetrics(study), reader]).slice(0, 6)}`;
