// The process that trains every system of every built-in track briefly, so that two backends can be compared.
import { encodeMetrics, type Metrics } from '#shared/model/metrics';
import { builtinTracks } from '#tracks/index';
import type { AgreementReply } from '../../core/backend-protocol.ts';
import { loadBackend } from './backend.ts';
import { runCheck } from './check-process.ts';
import { replicasOn } from './replicas.ts';

/** 13 steps. More would only let rounding differences grow, and hide a wrong gradient among them. */
const BUDGET = { lr: 0.003, epochs: 1 };

await runCheck<AgreementReply>(async (reply) => {
  const { tf, isGpu } = await loadBackend();
  const replicaStep = replicasOn(tf, isGpu)?.step;
  for (const [name, track] of builtinTracks) {
    const metrics: Metrics = {};
    for (const [system, { grid, configs }] of Object.entries(track.systems ?? {})) {
      const config = { ...track.grid, ...grid, ...configs?.at(-1), ...BUDGET };
      const measured = await track.run({ tf, system, config, seed: 0, progress() {}, replicaStep });
      for (const [metric, value] of Object.entries(measured)) metrics[`${system}.${metric}`] = value;
    }
    reply({ track: name, metrics: encodeMetrics(metrics) });
  }
});
