import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  ssr: { resolve: { conditions: ['pairgrid-source'] } },
  test: {
    include: ['{agent,coordinator,deploy,shared,tracks,test}/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    // Tests often wait for child processes, so even two cores are worth three workers.
    maxWorkers: Math.max(3, Math.floor(availableParallelism() / 2)),
    // Only a guard against hangs: no test depends on how fast the machine is.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 60_000, interval: 25 } },
  },
});
