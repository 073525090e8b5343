import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { activatedEnvironment, findProjectVenv } from './project-python.ts';

it('finds the .venv nearest to where the code runs', () => {
  const repository = mkdtempSync(join(tmpdir(), 'pairgrid-'));
  onTestFinished(() => rmSync(repository, { recursive: true }));
  for (const folder of ['.git', 'studies/mnist']) mkdirSync(join(repository, folder), { recursive: true });
  const find = () => findProjectVenv(join(repository, 'studies'), ['mnist']);
  expect(find()).toBeUndefined();
  for (const folder of ['', 'studies', 'studies/mnist']) {
    const venv = join(repository, folder, '.venv');
    mkdirSync(venv);
    writeFileSync(join(venv, 'pyvenv.cfg'), '');
    expect(find()).toBe(venv);
  }
});

it("takes an activated environment for a wish, but not conda's base", () => {
  expect(activatedEnvironment({ VIRTUAL_ENV: tmpdir() })).toBe(tmpdir());
  expect(activatedEnvironment({ CONDA_PREFIX: tmpdir(), CONDA_DEFAULT_ENV: 'torch' })).toBe(tmpdir());
  expect(activatedEnvironment({ CONDA_PREFIX: tmpdir(), CONDA_DEFAULT_ENV: 'base' })).toBeUndefined();
});
