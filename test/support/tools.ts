// What this machine has, for the tests that skip without it.
import { spawnSync } from 'node:child_process';
import { findPython } from '#agent/io/python';

const succeeds = (program, ...args) => spawnSync(program, args).status === 0;

export const python = await findPython();

export const hasPythonModules = (...names) =>
  python !== undefined &&
  succeeds(
    python.path,
    '-c',
    'import importlib.util, sys; assert all(map(importlib.util.find_spec, sys.argv[1:]))',
    ...names,
  );

export const hasGit = succeeds('git', '--version');
