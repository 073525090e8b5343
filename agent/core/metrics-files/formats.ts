// Import this only when there is a file to read: it loads every format's library.

import { isEventFile } from '#shared/reading/files/places';
import { EventFileParser } from './event-file.ts';
import type { Parser } from './parser.ts';
import { TextFileParser } from './text-file.ts';

export const parserFor = (file: string, isNamed: boolean): Parser =>
  isEventFile(file) ? new EventFileParser() : new TextFileParser(file, isNamed);
