// A study whose shards a test can count and hold up.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Workspace } from './workspace.ts';

const SCRIPT = `echo "$2 $3" >> "$1/started"
while [ ! -e "$1/open" ] && [ ! -e "$1/open-$3" ]; do sleep 0.02; done
echo "$2 $3" > "$PAIRGRID_OUTPUT/name"
if [ "$2" = idea ]; then echo "loss=1.$3"; else echo "loss=2.$3"; fi
`;

export class GatedStudy extends Workspace {
  /** `prologue` runs first in each shard, with this workspace's root as $1. */
  constructor({ seeds = 3, prologue = '' } = {}) {
    super();
    this.seeds = seeds;
    const study = { command: ['sh', 'train.sh', this.root, '{system}', '{seed}'], metric: 'loss', seeds };
    this.write({ 'study.json': JSON.stringify(study), 'train.sh': `${prologue}\n${SCRIPT}` });
  }

  /** Lets the shards of one seed finish, or all. */
  open = (seed) => writeFileSync(join(this.root, seed === undefined ? 'open' : `open-${seed}`), '');

  started = () => this.lines('started');

  submit = async (...flags) => (await this.json(['submit', 'study.json', ...flags])).id;

  status = (id) => this.api('GET', `/studies/${id}`);

  /** With a home of its own, as on another machine. */
  startAgent = (name, url, flags = [], env = {}, wrapper = undefined) =>
    this.start(
      ['agent', url, '--slots', '1', '--name', name, ...flags],
      { PAIRGRID_HOME: join(this.root, name), ...env },
      wrapper,
    );

  /** The per-seed scores of a calm run. */
  expected = () =>
    [2, 1].map((whole) => Array.from({ length: this.seeds }, (_, seed) => Number(`${whole}.${seed}`)));
}

export const scoresOf = (report) => report.systems.map((system) => system.per_seed);
