import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const ALL = ['{agent,client,coordinator,deploy,shared,tracks,test}/**/*.test.ts'];

/** These change or measure their whole process. The rest share workers, which spares each the loading of modules. */
const ALONE = [
  'agent/runners/tfjs/*.test.ts',
  'coordinator/coordinator.test.ts',
  'tracks/index.test.ts',
  'tracks/kit/index.test.ts',
];

export default defineConfig({
  ssr: { resolve: { conditions: ['pairgrid-source'] } },
  test: {
    projects: [
      { extends: true, test: { name: 'shared', include: ALL, exclude: ALONE, isolate: false } },
      { extends: true, test: { name: 'alone', include: ALONE } },
    ],
    // No multicast, but from the tests that make a network of their own.
    env: { PAIRGRID_DISCOVERY: 'off' },
    globalSetup: 'test/support/global-setup.ts',
    // Tests often wait for child processes, so even two cores are worth three workers.
    maxWorkers: Math.max(3, Math.floor(availableParallelism() / 2)),
    // Only a guard against hangs: no test depends on how fast the machine is.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 60_000, interval: 25 } },
  },
});
