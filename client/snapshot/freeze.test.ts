import { describe, expect, it } from 'vitest';
import { Repository } from '../../test/support/repository.ts';
import { hasGit } from '../../test/support/tools.ts';
import { loadStudy } from '../study-file/load.ts';

const STUDY = 'metric: loss\ncommand: sh train.sh\nsystems: { baseline: { git: main }, idea: {} }\n';

describe.skipIf(!hasGit)('against a commit', () => {
  it("names the changes outside the study's folder", async () => {
    const repository = new Repository({ 'a/train.sh': '', 'a/s.yaml': STUDY, 'lib/model.py': 'a' });
    const notes = async (...set) => (await loadStudy(repository.path('a/s.yaml'), set)).notes.join();
    repository.write({ 'a/train.sh': 'b', 'pairgrid-results/s/report.md': '', 'nohup.out': '' });
    expect(await notes()).not.toContain('outside');
    repository.write({ 'lib/model.py': 'b', 'lib/new.py': 'b' });
    expect(await notes()).toMatch(/not shipped or compared: ..\/lib\/model.py, ..\/lib\/new.py\. .*"cwd"/);
    repository.git('checkout', '-b', 'wider');
    repository.commit();
    expect(await notes('systems.idea.git=wider')).toContain('../lib/model.py');
  });

  it('ships tracked settings, and names the tracked secrets that it leaves out', async () => {
    const names = ['train.sh', 'hparams.env', '.env.example', '.env', '.env.local', 'd/a.env', 'd/.envrc'];
    const repository = new Repository(Object.fromEntries(names.map((name) => [name, 'a'])));
    repository.write({ 'hparams.env': 'b', 'mine.env': '', 'd/mine.env': '', 's.yaml': `${STUDY}data: [d]` });
    const { snapshots, notes } = await loadStudy(repository.path('s.yaml'), []);
    const files = ['.env.example', 'hparams.env', 'train.sh'];
    expect(snapshots.map((each) => each.files)).toEqual([files, files]);
    expect(notes.join()).toMatch(/Data d: 1 file,.*git tracks them: .env, .env.local, d\/.envrc\. /);
  });
});
