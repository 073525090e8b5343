// Registers tfjs-core's own gradients. Its Node bundle leaves them out, and ships them only as ES modules for a
// bundler. Importing those through a resolve hook loads all of tfjs a second time (1.5 s and 70 MiB a runner),
// so their imports are bound here to the copy already loaded. This relies on the pinned version's file format.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { compileFunction } from 'node:vm';
import type { GradConfig } from '@tensorflow/tfjs-core';
import type { Tf } from '#tracks/kit/tf';

type Names = Record<string, unknown>;

/** These need operations that tfjs does not export, and wasm lacks most or computes them wrongly anyway. */
const LEFT_OUT = /Conv|Pool|LRN/;

export function registerGradients(tf: Tf): void {
  const folder = join(dirname(createRequire(import.meta.url).resolve('@tensorflow/tfjs-core')), 'gradients');
  const api: Names = {
    ...tf.util,
    ...tf.slice_util,
    ...tf.backend_util,
    ...tf,
    axis_util: tf.backend_util,
    ENGINE: tf.engine(),
  };

  function load(file: string): Names {
    const filename = join(folder, file);
    const exported: string[] = [];
    const imported: Names = {};
    const body = readFileSync(filename, 'utf8')
      .replace(/^\/\/# sourceMappingURL=.*/m, '')
      .replace(/^import (?:\{ (.+) \}|\* as (\w+)) from '(.+)';/gm, (_, list, namespace, from: string) => {
        const source = from.startsWith('./') ? load(`${from}.js`) : api;
        for (const name of String(list ?? namespace).split(', ')) {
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
    if (!file.endsWith('_grad.js') || LEFT_OUT.test(file)) continue;
    for (const gradient of Object.values(load(file))) tf.registerGradient(gradient as GradConfig);
  }
}
