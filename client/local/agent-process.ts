// The process of an agent that `run` started. It stops when its parent lets go of it or dies.
import { type AgentOptions, startAgent } from '#agent/agent';
import { createLog } from '#shared/node/log';

export interface LocalAgentOptions extends Omit<AgentOptions, 'log'> {
  logFile: string;
}

process.once('message', async ({ logFile, ...options }: LocalAgentOptions) => {
  const agent = startAgent({ ...options, local: true, log: createLog(logFile) });
  process.once('disconnect', agent.stop).once('SIGTERM', agent.stop);
  await agent.stopped;
  process.exit(0);
});
