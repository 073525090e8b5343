/** A new certificate and its key, as PEM. Others pin its fingerprint, so expiry would only break a pool. */
export async function selfSignedPem(): Promise<string> {
  const { generate } = await import('selfsigned');
  const options = { keyType: 'ec', algorithm: 'sha256', notAfterDate: new Date('2999-01-01') } as const;
  const made = await generate([{ name: 'commonName', value: 'pairgrid' }], options);
  return `${made.cert}\n${made.private}\n`;
}
