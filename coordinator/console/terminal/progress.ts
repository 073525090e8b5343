// A running study's progress: a bar in a terminal, and plain lines in a pipe.
import type { StudyStatus } from '#shared/api';
import { formatDuration } from '#shared/text';

const BAR_CELLS = 24;
const ERASE_LINE = '\r\u001b[2K';

/** In a pipe: a line for each tenth of the study, and one at least this often. */
const LONGEST_QUIET_SECONDS = 60;

/** Shards trained so far, with those under way as fractions. Cached ones say nothing about the pace. */
const trained = ({ shards }: StudyStatus): number => shards.done - shards.cached + shards.partial;

/** From the pace since `first`; undefined until there is one. */
export function secondsLeft(
  first: StudyStatus,
  now: StudyStatus,
  elapsedSeconds: number,
): number | undefined {
  const gained = trained(now) - trained(first);
  const { total, done, partial } = now.shards;
  return gained > 0.05 ? (Math.max(0, total - done - partial) * elapsedSeconds) / gained : undefined;
}

export function progressText(status: StudyStatus, left: number | undefined): string {
  const { total, done, cached, running } = status.shards;
  const stage = status.phase && { tune: 'tuning', pair: 'pairs' }[status.phase];
  const pace = status.waiting_for
    ? `waiting for ${status.waiting_for}`
    : left !== undefined && `ETA ${formatDuration(left)}`;
  const active = running > 0 && `${running} running`;
  const doing = status.state === 'running' ? [stage, active, pace] : [status.state, active];
  return [`${done}/${total} shards${cached > 0 ? ` (${cached} cached)` : ''}`, ...doing]
    .filter(Boolean)
    .join(', ');
}

export class ProgressDisplay {
  readonly #stream: NodeJS.WriteStream;
  #first: { status: StudyStatus; atSeconds: number } | undefined;
  #printed = { landmark: '', atSeconds: 0 };

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
  }

  get #redraws(): boolean {
    return this.#stream.isTTY && process.env.TERM !== 'dumb';
  }

  show(status: StudyStatus): void {
    const atSeconds = performance.now() / 1000;
    // Time spent waiting for an agent says nothing about the pace either.
    if (!this.#first || (status.waiting_for && trained(status) === 0)) this.#first = { status, atSeconds };
    const text = progressText(
      status,
      secondsLeft(this.#first.status, status, atSeconds - this.#first.atSeconds),
    );
    const { total, done, partial } = status.shards;

    if (this.#redraws) {
      const filled = Math.floor(BAR_CELLS * Math.min(1, (done + partial) / total));
      const line = `${'█'.repeat(filled).padEnd(BAR_CELLS, '░')} ${text}`;
      this.#stream.write(ERASE_LINE + line.slice(0, (this.#stream.columns || 80) - 1));
      return;
    }
    const landmark = [Math.floor((10 * done) / total), status.state, status.waiting_for].join();
    if (landmark === this.#printed.landmark && atSeconds - this.#printed.atSeconds < LONGEST_QUIET_SECONDS)
      return;
    this.#printed = { landmark, atSeconds };
    this.#stream.write(`${text}\n`);
  }

  /** Takes the bar off the screen, so that something else can be printed. */
  clear(): void {
    if (this.#redraws) this.#stream.write(ERASE_LINE);
  }
}
