import { expect, it } from 'vitest';
import { neededFiles } from './needed-files.ts';

it('lists what the code mentions, whatever it is called, and names the rest', () => {
  const files = {
    'run.sh': 'python train.py',
    'train.py': 'main(config_path="conf")\nopen("prompt.md")\nglob("*.csv")\n# see the docs',
    'conf/a.yaml': 'vocab: words.txt',
    'src/model.py': '',
    'src/plot.png': '',
    'prompt.md': 'README.md',
    'words.txt': '',
    'rows.csv': '',
    'README.md': '',
    'docs/a.html': '',
  };
  expect(neededFiles('run.sh', Object.keys(files), (path) => files[path])).toEqual({
    patterns: ['**/*.sh', '**/*.py', 'conf', 'prompt.md', 'rows.csv', 'words.txt'],
    others: ['src/plot.png', 'README.md', 'docs'],
    ignored: [],
  });
});
