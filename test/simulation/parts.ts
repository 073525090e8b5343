// The real code that the simulator drives. A test bundles this file with a bug planted in it.
export { handleAgentEvent, initialAgentState } from '#agent/core/agent-core';
export { studyReport } from '#coordinator/api/report-view';
export { Dispatcher } from '#coordinator/io/dispatcher';
export { Ledger } from '#coordinator/io/ledger';
