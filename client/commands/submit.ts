import { PoolClient } from '#shared/node/pool-client';
import { InputError } from '#shared/util/errors';
import { jsonText } from '#shared/util/text';
import { findPool } from '../pool/find-pool.ts';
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
  if (options.format && !options.json && options.format !== 'text' && !options.wait) {
    throw new InputError(
      `--format needs --wait. Or print the report later, with "pairgrid report ID --format ${options.format}".`,
    );
  }
  const loaded = await readStudy(argument, options);
  if (options.dryRun) return printDryRun(loaded, options);
  const client = new PoolClient(findPool(options.url));
  const submitted = await sendStudy(client, loaded, options);

  // Any other format is a document, which the id would spoil.
  if (!options.json && (options.format ?? 'text') === 'text') process.stdout.write(`${submitted.id}\n`);
  else if (options.wait) note(`Its id is ${submitted.id}.`);
  else process.stdout.write(jsonText(submitted));
  if (options.wait) await followToReport(client, submitted.id, options);
}
