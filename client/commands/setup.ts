// setup: installs a GPU backend, and says what it found.
import type { InstallableName } from '#agent/backends';
import { type Installed, install } from '#deploy/setup/install';
import { tensorflowRecipe, webgpuRecipe } from '#deploy/setup/recipes';
import { InputError, InterruptedError } from '#shared/util/errors';
import { jsonText, oneLine } from '#shared/util/text';
import { note } from './output.ts';
import { onEndSignal } from './signals.ts';

function describe({ folder, isNew, probe }: Installed): string[] {
  return [
    `${isNew ? 'Installed' : 'Already installed:'} ${probe.label} in ${folder}`,
    `It passed its self-test on ${probe.device ?? 'the CPU'}.`,
    probe.isGpu
      ? 'Restart any agent on this machine to use it. "pairgrid doctor --train" checks the card further.'
      : `That is no GPU. ${probe.whyNoGpu}`,
  ];
}

export async function setup(
  name: InstallableName,
  options: { libtensorflow?: string; json?: boolean },
): Promise<void> {
  if (name === 'webgpu' && options.libtensorflow !== undefined)
    throw new InputError('--libtensorflow is for "pairgrid setup tensorflow". Leave it out.');
  const recipe = name === 'webgpu' ? webgpuRecipe : tensorflowRecipe(options.libtensorflow);

  const interrupted = new AbortController();
  const stopListening = onEndSignal(() =>
    interrupted.abort(new InterruptedError('Stopped. Nothing was changed.')),
  );
  const installed = await install(name, recipe, interrupted.signal, note).finally(stopListening);

  const { folder, isNew, probe } = installed;
  const { ok: _, variables: __, ...found } = probe;
  const lines = describe(installed).map((line) => `${oneLine(line)}\n`);
  process.stdout.write(options.json ? jsonText({ ...found, folder, isNew }) : lines.join(''));
}
