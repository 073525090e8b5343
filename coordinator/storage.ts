// A coordinator's folder, for the commands that read or replace it without a running coordinator.
export { backUp, restore } from './ledger/backup.ts';
export { STATE_FILES } from './ledger/files.ts';
export { Ledger } from './ledger/ledger.ts';
export { studyReport } from './ledger/study-report.ts';
