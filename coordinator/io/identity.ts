// What makes a restarted coordinator the same one: its certificate and its owner's token.
import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatInvite, type Invite, parseInvite } from '#shared/invite';
import { sha256 } from '#shared/node/hash';
import { writePrivateFile } from '#shared/node/home';

const OWNER_FILE = 'owner-invite';
const CERTIFICATE_FILE = 'certificate.pem';

/** How the owner reaches the coordinator of this folder, if one has ever run there. */
export function readOwnerInvite(folder: string): Invite | undefined {
  const path = join(folder, OWNER_FILE);
  return existsSync(path) ? parseInvite(readFileSync(path, 'utf8')) : undefined;
}

export function writeOwnerInvite(folder: string, invite: Invite): void {
  writePrivateFile(join(folder, OWNER_FILE), `${formatInvite(invite)}\n`);
}

/** The certificate and its key in one PEM text, made on first use. */
export async function loadCertificate(folder: string): Promise<{ pem: string; fingerprint: string }> {
  const path = join(folder, CERTIFICATE_FILE);
  if (!existsSync(path)) {
    const { generate } = await import('selfsigned');
    // Agents pin its fingerprint, so expiry would only break a pool.
    const options = { keyType: 'ec', algorithm: 'sha256', notAfterDate: new Date('2999-01-01') } as const;
    const made = await generate([{ name: 'commonName', value: 'pairgrid' }], options);
    writePrivateFile(path, `${made.cert}\n${made.private}\n`);
  }
  const pem = readFileSync(path, 'utf8');
  return { pem, fingerprint: sha256(new X509Certificate(pem).raw) };
}
