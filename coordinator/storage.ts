// A coordinator's folder, for the commands that read or replace it without a running coordinator.
export { backUp, restore } from './ledger/backup.ts';
