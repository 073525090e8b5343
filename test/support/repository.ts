// A workspace that is a git repository.
import { execFileSync } from 'node:child_process';
import { Workspace } from './workspace.ts';

const SETTINGS = [
  'user.name=a',
  'user.email=a@example.org',
  'protocol.file.allow=always',
  'commit.gpgSign=false',
];

export class Repository extends Workspace {
  constructor(files = {}, branch = 'main') {
    super();
    this.git('init', '-q', '-b', branch);
    this.commit(files);
  }

  git = (...args) =>
    execFileSync('git', [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: this.folder,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();

  /** Commits these and every other change. */
  commit(files = {}) {
    this.write(files).git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', 'a');
    return this;
  }
}
