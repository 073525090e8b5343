// Makes one report, from a connection of its own to the ledger.
import { writeFileSync } from 'node:fs';
import { workerData } from 'node:worker_threads';
import { Ledger } from './ledger.ts';
import { reportPieces, type ThreadJob } from './reports.ts';

const job: ThreadJob = workerData;
const ledger = new Ledger(job.ledgerPath);
for (const piece of reportPieces(ledger, job)) writeFileSync(job.file, piece);
ledger.database.close();
