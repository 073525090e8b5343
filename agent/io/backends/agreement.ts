// Trains the built-in tracks through a backend and through wasm, and compares what they measure.
import { timing } from '#shared/model/limits';
import { decodeMetrics, type Metrics } from '#shared/model/metrics';
import { builtinTrackNames } from '#shared/node/installation';
import { type Agreement, judgeAgreement } from '../../core/agreement.ts';
import { explainFailure } from '../../core/backend-advice.ts';
import type { AgreementReply } from '../../core/backend-protocol.ts';
import { runCheck } from './check.ts';
import type { OkProbe } from './probe.ts';

export { type Agreement, TOLERANCE } from '../../core/agreement.ts';

interface Options {
  gpuId?: string;
  /** Called for each child process, the backend's first. */
  onStart?(pid: number): void;
}

/** Gives a track's metrics, or why there are none. */
async function trainAll(
  { backend, variables }: Pick<OkProbe, 'backend' | 'variables'>,
  { gpuId = '', onStart }: Options,
): Promise<(track: string) => Metrics | string> {
  const { replies, ...ending } = await runCheck<AgreementReply>({
    script: 'agreement-main',
    variables: { CUDA_VISIBLE_DEVICES: gpuId, ...variables },
    timeoutMs: timing.agreementMs,
    onStart,
  });
  const trained = new Map<string, Metrics>();
  for (const reply of replies) {
    if ('error' in reply) Object.assign(ending, reply);
    else trained.set(reply.track, decodeMetrics(reply.metrics));
  }
  return (track) => trained.get(track) ?? explainFailure(backend, ending);
}

export async function compareWithWasm(probe: OkProbe, options: Options = {}): Promise<Agreement[]> {
  const [onBackend, onWasm] = await Promise.all([
    trainAll(probe, options),
    trainAll({ backend: 'wasm', variables: {} }, { onStart: options.onStart }),
  ]);
  return builtinTrackNames().map((track) => {
    const failed = (problem: string): Agreement => ({
      track,
      worstRelative: Infinity,
      agrees: false,
      problem,
    });
    const [found, wasm] = [onBackend(track), onWasm(track)];
    if (typeof found === 'string') return failed(found);
    return typeof wasm === 'string' ? failed(wasm) : judgeAgreement(track, found, wasm);
  });
}
