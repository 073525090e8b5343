// WebGPU reports a failure out of band and carries on, and tfjs does not listen, so a failed step would read as
// zeros. These guards turn each way to a silently wrong number into an error.
import { BackendError } from '../../core/backend-protocol.ts';

interface Shaped {
  shape: number[];
}

/** The parts of tfjs's WebGPUBackend that are used here. */
export interface WebgpuBackend {
  device: {
    lost: Promise<{ message: string }>;
    pushErrorScope(filter: string): void;
    popErrorScope(): Promise<{ message: string } | null>;
  };
  tensorMap: { get(dataId: object): { values?: unknown; resource?: unknown } };
  getBufferData(buffer: unknown): Promise<ArrayBuffer>;
  readSync(dataId: object): unknown;
  runWebGPUProgram(program: { outputShape: number[] }, inputs: Shaped[], ...rest: unknown[]): unknown;
}

const MAX_RANK = 4;

/** The first explains the others, which follow from it. */
const FILTERS = ['out-of-memory', 'internal', 'validation'];

/** A tensor too large for one buffer counts, since the fix is the same. */
const NO_MEMORY = /out.?of.?(device.|host.)?memory|(exceeds|larger than) the max\w* .*size/i;

function faultOf(kind: string, message: string): Error {
  const cause = message.trim().split('\n')[0]?.replace(/\.$/, '');
  if (kind === 'out-of-memory' || NO_MEMORY.test(message))
    return new BackendError(
      'GPU_OUT_OF_MEMORY',
      `WebGPU ran out of memory (${cause}). Use a smaller batch or model, or a larger card.`,
    );
  if (kind === 'lost')
    return new Error(
      `The WebGPU device was lost (${cause}). Its driver may have reset it: check the system log, and run "pairgrid doctor".`,
    );
  return new Error(
    `WebGPU could not run an operation (${cause}). Use --backend tensorflow or wasm for this track.`,
  );
}

function failReadsAfterFaults(backend: WebgpuBackend): void {
  const { device } = backend;
  // For good: tfjs pools its buffers, so an invalid one would come back in a later step.
  let fault: Error | undefined;
  device.lost.then(({ message }) => {
    fault ??= faultOf('lost', message);
  });
  const openScopes = (): void => {
    for (const filter of FILTERS.toReversed()) device.pushErrorScope(filter);
  };
  openScopes();

  const read = backend.getBufferData.bind(backend);
  backend.getBufferData = async (buffer) => {
    // This submits all pending work before it returns, so the scopes then cover everything that the result rests on.
    const data = read(buffer);
    const errors = FILTERS.map(async (filter) => {
      const error = await device.popErrorScope();
      return error && faultOf(filter, error.message);
    });
    openScopes();
    const [, ...scopes] = await Promise.allSettled([data, ...errors]);
    for (const scope of scopes) if (scope.status === 'fulfilled' && scope.value) fault ??= scope.value;
    if (fault) throw fault;
    return data;
  };
}

export function guard(backend: WebgpuBackend): void {
  failReadsAfterFaults(backend);

  const run = backend.runWebGPUProgram.bind(backend);
  backend.runWebGPUProgram = (program, inputs, ...rest) => {
    const shape = [program.outputShape, ...inputs.map((input) => input.shape)].find(
      ({ length }) => length > MAX_RANK,
    );
    if (!shape) return run(program, inputs, ...rest);
    throw new Error(
      `The WebGPU backend computes wrong numbers for tensors of more than ${MAX_RANK} dimensions, and an operation has one of shape [${shape}]. Reshape it to fewer, or use --backend tensorflow or wasm.`,
    );
  };

  const readSync = backend.readSync.bind(backend);
  backend.readSync = (dataId) => {
    const { values, resource } = backend.tensorMap.get(dataId);
    if (values || !resource) return readSync(dataId);
    // tfjs would reach for a browser's canvas.
    throw new Error(
      'The WebGPU backend cannot read a tensor synchronously. Use "await tensor.data()" in place of dataSync() or arraySync().',
    );
  };
}
