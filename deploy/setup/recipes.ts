// What goes into an install of each backend.
import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PARTS } from '#agent/backends';
import { InputError } from '#shared/util/errors';
import { checkLibtensorflow, checkOfficialBuildExists, downloadLibtensorflow } from './libtensorflow.ts';
import { fetchPackage, PACKAGES } from './packages.ts';
import { runTool } from './tool.ts';

export interface Recipe {
  /** Two installs with equal ingredients are the same. */
  ingredients: unknown;
  make(folder: string, signal: AbortSignal, say: (line: string) => void): Promise<void>;
}

async function nodeHeaders(folder: string, signal: AbortSignal): Promise<string> {
  const shipped = resolve(process.execPath, '../../include/node');
  if (existsSync(join(shipped, 'node_api.h'))) return shipped;
  await fetchPackage(PACKAGES.nodeHeaders, join(folder, 'node-headers'), signal);
  return 'node-headers/include';
}

/** The binding is two files of Node-API, so one call of the compiler spares a user node-gyp, Python and make. */
async function compileBinding(folder: string, signal: AbortSignal): Promise<void> {
  const library = `${PARTS.libtensorflow}/lib`;
  const linking =
    process.platform === 'darwin'
      ? ['-undefined', 'dynamic_lookup', `-Wl,-rpath,@loader_path/${library}`]
      : // The older kind of search path is inherited, so a release's libtensorflow finds its framework by it too.
        [`-Wl,--disable-new-dtags,-rpath,$ORIGIN/${library}`];
  const args = [
    ...['-std=c++17', '-O2', '-w', '-shared', '-fPIC', '-DNAPI_VERSION=8', '-o', PARTS.binding],
    ...[`-I${PARTS.libtensorflow}/include`, `-I${await nodeHeaders(folder, signal)}`],
    ...['tfjs_backend.cc', 'tfjs_binding.cc'].map((file) => `${PARTS.tfjsNode}/binding/${file}`),
    ...[`-L${library}`, '-ltensorflow', '-ltensorflow_framework', ...linking],
  ];
  await runTool(process.env.CXX || 'c++', args, {
    cwd: folder,
    signal,
    purpose: 'compile the binding',
    fix: 'It needs a C++17 compiler, which CXX can name, and a whole libtensorflow 2 for this kind of machine.',
    install:
      'Install a C++ compiler ("apt install g++", or without root conda-forge\'s "cxx-compiler"), or name one in CXX.',
  });
}

export function tensorflowRecipe(given: string | undefined): Recipe {
  if (process.platform === 'win32')
    throw new InputError(
      'The tensorflow backend is not built on Windows. Run this in WSL 2, or run "pairgrid setup webgpu".',
    );
  if (given === undefined) checkOfficialBuildExists();
  const libtensorflow = given === undefined ? undefined : checkLibtensorflow(given);
  return {
    ingredients: [PACKAGES.tfjsNode, libtensorflow],
    async make(folder, signal, say) {
      const library = join(folder, PARTS.libtensorflow);
      if (libtensorflow) symlinkSync(libtensorflow, library);
      else {
        say('Downloading libtensorflow 2.9.1, for CUDA 11.2...');
        await downloadLibtensorflow(library, signal);
      }
      say('Fetching and compiling the binding...');
      await fetchPackage(PACKAGES.tfjsNode, join(folder, PARTS.tfjsNode), signal);
      await compileBinding(folder, signal);
    },
  };
}

export const webgpuRecipe: Recipe = {
  ingredients: [PACKAGES.dawn, PACKAGES.tfjsWebgpu],
  async make(folder, signal, say) {
    say('Fetching Dawn and the WebGPU backend...');
    await fetchPackage(PACKAGES.dawn, join(folder, PARTS.dawn), signal);
    await fetchPackage(PACKAGES.tfjsWebgpu, join(folder, PARTS.tfjsWebgpu), signal);
    // The builds for other systems are 100 MiB, and homes have quotas.
    const builds = join(folder, PARTS.dawn, 'dist');
    const own = `${process.platform}-${process.platform === 'darwin' ? 'universal' : process.arch}`;
    if (!existsSync(join(builds, own)))
      throw new InputError(`Dawn has no build for ${own}. Use --backend wasm.`);
    for (const build of readdirSync(builds))
      if (build !== own) rmSync(join(builds, build), { recursive: true });
  },
};
