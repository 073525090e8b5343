// A study of one function of bench/work/, in a folder of its own.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WORK } from './peers.mjs';

/** Two systems, 4 tuning seeds and 8 pairs: 8 shards a learning rate, and 16 more. Returns the study file. */
export function pythonStudy(home, work, shards) {
  const folder = join(home, `${work}-${shards}`);
  mkdirSync(folder);
  copyFileSync(join(WORK, `${work}.py`), join(folder, `${work}.py`));
  const lr = Array.from({ length: (shards - 16) / 8 }, (_, index) => (index + 1) / 1000);
  const file = join(folder, 'study.json');
  writeFileSync(file, JSON.stringify({ python: `${work}.py:run`, metric: 'loss', grid: { lr } }));
  return file;
}
