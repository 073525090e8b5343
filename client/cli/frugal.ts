import { setFlagsFromString } from 'node:v8';

/**
 * Loads the agent in some 15 MiB less, since it mostly waits, on someone else's machine. Its runners are other
 * processes, and are not affected.
 */
export async function loadFrugally<Loaded>(load: () => Promise<Loaded>): Promise<Loaded> {
  // Loading is the only time that the module loader is hot, and optimising it then is memory never used again.
  // Afterwards a run of quick shards needs the room to grow, which an idle agent never takes.
  setFlagsFromString('--optimize-for-size --semi-space-growth-factor=1 --no-opt');
  return load().finally(() =>
    setFlagsFromString('--opt --no-optimize-for-size --semi-space-growth-factor=2'),
  );
}
