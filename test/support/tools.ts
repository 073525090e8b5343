// What this machine has, for the tests that skip without it.

import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { inject } from 'vitest';

const succeeds = (program, ...args) => spawnSync(program, args).status === 0;

export const python = inject('python');

export const hasPythonModules = (...names) =>
  python !== undefined &&
  succeeds(
    python.path,
    '-c',
    'import importlib.util, sys; assert all(map(importlib.util.find_spec, sys.argv[1:]))',
    ...names,
  );

export const hasGit = succeeds('git', '--version');

export const hasOpenssl = succeeds('openssl', 'version');

/** Root, with the means to make network namespaces. */
export const hasNamespaces = succeeds('unshare', '--net', 'ip', 'link', 'add', 'probe', 'type', 'bridge');

/** Root, with the means to mount a small file system. */
export const canMount = succeeds('unshare', '--mount', 'mount', '-t', 'tmpfs', 'none', tmpdir());
