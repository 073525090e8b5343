import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** These load TensorFlow.js, and some change or measure their whole process. */
const TRAINING = ['agent/runners/tfjs/**/*.test.ts', 'tracks/**/*.test.ts'];

const MEASURES_MEMORY = 'test/e2e/listener.test.ts';

/** Tests that share workers are spared the loading of modules. */
const project = (name: string, include: string[], exclude: string[] = [], isolate = false) =>
  ({ extends: true, test: { name, include, exclude, isolate } }) as const;

export default defineConfig({
  ssr: { resolve: { conditions: ['pairgrid-source'] } },
  test: {
    projects: [
      project('unit', ['{agent,client,coordinator,deploy,scripts,shared}/**/*.test.ts'], TRAINING),
      project('training', TRAINING, [], true),
      project('e2e', ['test/{e2e,simulation}/*.test.ts'], [MEASURES_MEMORY]),
      project('e2e-alone', [MEASURES_MEMORY], [], true),
      project('platform', ['test/platform/*.test.ts']),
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
