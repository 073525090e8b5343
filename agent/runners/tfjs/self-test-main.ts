// The process in which a backend takes its self-test. Its argument, if any, names a device that has passed already.

import type { SelfTestReply } from '../../core/backend-protocol.ts';
import { startBackend } from './backend.ts';
import { runCheck } from './check-process.ts';
import { selfTest } from './self-test.ts';

await runCheck<SelfTestReply>(async (reply) => {
  const { tf, device } = await startBackend();
  reply({ device });
  reply({ wrong: device.name === process.argv[2] ? [] : await selfTest(tf) });
});
