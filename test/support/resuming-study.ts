import { GatedStudy } from './gated-study.ts';

// It ignores a second signal, since Slurm signals a shard as well as its agent.
const PROLOGUE = `[ ! -e "$PAIRGRID_CHECKPOINT/state" ] || echo "$2 $3" >> "$1/resumed"
trap 'trap "" TERM; echo saved > "$PAIRGRID_CHECKPOINT/state"; exit 143' TERM`;

/** Its shards save a checkpoint when they are stopped, and note when they find one. */
export class ResumingStudy extends GatedStudy {
  constructor(options = {}) {
    super({ ...options, prologue: PROLOGUE });
  }

  resumed = () => this.lines('resumed');
}
