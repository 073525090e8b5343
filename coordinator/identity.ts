// A coordinator's invite and certificate, read from its folder. It loads no database.
export { readCertificate, readOwnerInvite } from './ledger/identity.ts';
