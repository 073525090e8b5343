import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPython } from '#agent/io/machine/python';

export default async function setup({ provide }) {
  provide('python', await findPython());
  // For what the test files of one run share.
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'pairgrid-tests-')));
  provide('scratch', scratch);
  return () => rmSync(scratch, { recursive: true, force: true });
}
