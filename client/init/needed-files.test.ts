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

it('leaves out the folders of earlier runs, which the code names only to write there', () => {
  const files = [
    'train.py',
    'conf/config.yaml',
    'runs/a/events.out.tfevents.1.host',
    'outputs/day/.hydra/config.yaml',
    'outputs/day/train.log',
    'logs/version_0/metrics.csv',
  ];
  const read = (path) =>
    path === 'train.py' ? 'main("conf", "config"), Writer("runs/a"), Logger("logs")' : '';
  expect(neededFiles('train.py', files, read)).toMatchObject({
    patterns: ['**/*.py', 'conf'],
    others: ['runs', 'outputs', 'logs'],
  });
});
