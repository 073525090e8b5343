import { statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '#shared/errors';
import { limits } from '#shared/limits';
import { VERSION } from '#shared/node/installation';
import { shellLine } from '#shared/text';
import { defaultOutFolder } from '../client/folders.ts';
import { checkOutFolder, RESULT_NAMES } from '../client/result-files.ts';
import { readTextFile } from '../client/text-file.ts';
import { compareText } from '../compare/compare.ts';
import type { Flags } from '../compare/flags.ts';
import { deliverReport, note, type ResultOptions } from './output.ts';

/** By inode, which sees through links and through a file system that ignores letter case. */
function checkInputSurvives(file: string, folder: string): void {
  const input = statSync(file, { bigint: true });
  for (const name of RESULT_NAMES) {
    const output = statSync(join(folder, name), { bigint: true, throwIfNoEntry: false });
    if (output?.dev === input.dev && output.ino === input.ino) {
      throw new InputError(`The report would overwrite ${file}. Choose another folder with --out.`);
    }
  }
}

export function compare(file: string, options: Flags & ResultOptions): void {
  const text = readTextFile(file, limits.resultsFileBytes);
  const { report, inferred } = compareText({ path: file, text }, options, VERSION);
  const out = options.out ?? defaultOutFolder(report.name);
  checkOutFolder(out);
  checkInputSurvives(file, out);
  if (inferred.length > 0) {
    note(`Inferred from the file: ${shellLine(inferred)}`);
    note('');
  }
  deliverReport(report, { ...options, out });
}
