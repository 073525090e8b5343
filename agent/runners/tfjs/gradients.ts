// Registers tfjs-core's own gradients. Its Node bundle leaves them out, and ships them only as ES modules for a
// bundler. Importing those through a resolve hook loads all of tfjs a second time (1.5 s and 70 MiB a runner),
// so their imports are bound here to the copy already loaded. This relies on the pinned version's file format.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { compileFunction } from 'node:vm';
import type { GradConfig } from '@tensorflow/tfjs-core';
import type { Tf } from '#tracks/kit/training/tf';

type Names = Record<string, unknown>;

/** `leftOut` matches the kernels whose gradients the backend lacks or computes wrongly. */
export function registerGradients(tf: Tf, leftOut?: RegExp): void {
  const folder = join(dirname(createRequire(import.meta.url).resolve('@tensorflow/tfjs-core')), 'gradients');
  const api: Names = {
    ...tf.util,
    ...tf.slice_util,
    ...tf.backend_util,
    ...tf,
    axis_util: tf.backend_util,
    conv_util: tf.backend_util,
    ENGINE: tf.engine(),
    // A gradient is only ever handed tensors.
    convertToTensor: (tensor: unknown) => tensor,
  };

  function load(filename: string): Names {
    const exported: string[] = [];
    const imported: Names = {};
    const body = readFileSync(filename, 'utf8')
      .replace(/^\/\/# sourceMappingURL=.*/m, '')
      .replace(/^import (?:\{ (.+) \}|\* as (\w+)) from '(.+)';/gm, (_, list, namespace, from: string) => {
        const names = String(list ?? namespace).split(', ');
        // Gradients share helpers, and those of convolution and pooling use operations that tfjs keeps private.
        const isPublic = names.every((name) => name in api);
        const source = isPublic ? api : load(join(dirname(filename), `${from}.js`));
        for (const name of names) {
          if (!(name in source)) throw new Error(`${filename} imports ${name}, which tfjs does not export.`);
          imported[name] = source[name];
        }
        return '';
      })
      .replace(/^export (const|function) (\w+)/gm, (_, keyword: string, name: string) => {
        exported.push(name);
        return `${keyword} ${name}`;
      });
    const run = compileFunction(`'use strict';${body}\nreturn { ${exported} };`, Object.keys(imported), {
      filename,
    });
    return run(...Object.values(imported));
  }

  for (const file of readdirSync(folder)) {
    if (!file.endsWith('_grad.js') || leftOut?.test(file)) continue;
    for (const gradient of Object.values(load(join(folder, file))))
      tf.registerGradient(gradient as GradConfig);
  }
}
