// Makes one report, from a connection of its own to the ledger.
import { parentPort, workerData } from 'node:worker_threads';
import { Ledger } from '../io/ledger.ts';
import { makeReportText, type ReportJob } from './reports.ts';

const { ledgerPath, job }: { ledgerPath: string; job: ReportJob } = workerData;
const ledger = new Ledger(ledgerPath);
const text = makeReportText(ledger, job);
ledger.database.close();
parentPort?.postMessage(text);
