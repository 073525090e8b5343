import { InputError } from '#shared/errors';
import { jsonText } from '#shared/text';
import { defaultOutFolder } from '../client/folders.ts';
import { findPool, PoolClient } from '../client/pool-client.ts';
import { checkOutFolder } from '../client/result-files.ts';
import { loadStudy } from '../study-file/load.ts';
import { note, printWarnings } from './output.ts';
import { followToReport } from './report.ts';
import { describeSize, type StudyOptions } from './study-options.ts';

export async function submit(
  argument: string,
  options: StudyOptions & { url?: string; wait?: boolean },
): Promise<void> {
  if (options.out && !options.wait)
    throw new InputError('--out needs --wait. Or save the files later, with "pairgrid report ID --out DIR".');
  const { study } = loadStudy(argument, options.set ?? []);
  if (options.wait) checkOutFolder(options.out ?? defaultOutFolder(study.name));
  const client = new PoolClient(findPool(options.url));
  const submitted = await client.submit(study, options.fresh ?? false);
  note(describeSize(study));
  printWarnings(submitted.warnings);

  if (!options.json) process.stdout.write(`${submitted.id}\n`);
  else if (options.wait) note(`Its id is ${submitted.id}.`);
  else process.stdout.write(jsonText(submitted));
  if (options.wait) await followToReport(client, submitted.id, options);
}
