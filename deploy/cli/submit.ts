import { InputError } from '#shared/errors';
import { jsonText } from '#shared/text';
import { findPool } from '../client/find-pool.ts';
import { PoolClient } from '../client/pool-client.ts';
import { note } from './output.ts';
import { followToReport } from './report.ts';
import { printDryRun, readStudy, type StudyOptions, sendStudy } from './study.ts';

export async function submit(
  argument: string,
  options: StudyOptions & { url?: string; wait?: boolean },
): Promise<void> {
  if (options.out && !options.wait) {
    throw new InputError('--out needs --wait. Or save the files later, with "pairgrid report ID --out DIR".');
  }
  const loaded = await readStudy(argument, options);
  if (options.dryRun) return printDryRun(loaded, options);
  const client = new PoolClient(findPool(options.url));
  const submitted = await sendStudy(client, loaded, options);

  if (!options.json) process.stdout.write(`${submitted.id}\n`);
  else if (options.wait) note(`Its id is ${submitted.id}.`);
  else process.stdout.write(jsonText(submitted));
  if (options.wait) await followToReport(client, submitted.id, options);
}
