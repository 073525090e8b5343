import type { Resources } from '#shared/model/devices';
import { MiB } from '#shared/model/limits';
import { parseBytes } from '#shared/util/size';
import { GPU_MEMORY } from './schema.ts';
import type { StudySource } from './source.ts';

export function resourcesOf(source: StudySource): Resources | undefined {
  if (!source.file.resources) return undefined;
  const { gpus, gpu_memory: memory, labels: written } = source.file.resources;
  const labels = written === undefined ? undefined : [written].flat().map(String);
  if (memory === undefined) return { gpus, labels };
  const path = ['resources', 'gpu_memory'];
  const gpuMemoryMib = Math.ceil(parseBytes(memory) / MiB);
  if (!(gpuMemoryMib > 0)) source.fail(path, GPU_MEMORY);
  if (gpus === 0) source.fail(path, 'has no effect with "gpus: 0". Remove one of them.');
  return { gpus: gpus ?? 1, gpuMemoryMib, labels };
}
