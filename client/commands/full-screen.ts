// Takes the terminal over, and gives it back as it was.
import { emitKeypressEvents, type Key } from 'node:readline';
import type { Size } from '../terminal/watch/blocks.ts';

const CSI = '\u001b[';

/** The other screen, no cursor and no wrapping: a character that is wider than expected then spoils only its line. */
const ENTER = `${CSI}?1049h${CSI}?25l${CSI}?7l`;
const LEAVE = `${CSI}0m${CSI}?7h${CSI}?25h${CSI}?1049l`;

/** Terminals that know these show everything between them at once. */
const [HOLD, SHOW] = [`${CSI}?2026h`, `${CSI}?2026l`];

/** How long a lone ESC may be the start of an arrow key. Node's own half second makes "back" feel stuck. */
const ESCAPE_WAIT_MS = 100;

export const terminalSize = (): Size => ({
  width: process.stdout.columns || 80,
  height: process.stdout.rows || 24,
});

export class FullScreen {
  readonly #onKey: (key: Key) => void;
  readonly #redraw: () => void;
  #shown: readonly string[] = [];
  #isOpen = false;

  constructor(onKey: (key: Key) => void, redraw: () => void) {
    this.#onKey = onKey;
    this.#redraw = redraw;
  }

  open(): void {
    const { stdin, stdout } = process;
    this.#isOpen = true;
    this.#shown = [];
    // Before Node prints a crash, which would vanish with the other screen.
    process.on('exit', this.close).on('uncaughtExceptionMonitor', this.close).on('SIGTSTP', this.#suspend);
    stdout.on('resize', this.#resized).on('drain', this.#redraw).write(ENTER);
    if (!stdin.isTTY) return;
    emitKeypressEvents(stdin, { escapeCodeTimeout: ESCAPE_WAIT_MS } as never);
    stdin.setRawMode(true).on('keypress', this.#pressed).on('error', this.#hungUp).resume();
  }

  readonly close = (): void => {
    if (!this.#isOpen) return;
    const { stdin, stdout } = process;
    this.#isOpen = false;
    process.off('exit', this.close).off('uncaughtExceptionMonitor', this.close).off('SIGTSTP', this.#suspend);
    stdout.off('resize', this.#resized).off('drain', this.#redraw).write(LEAVE);
    if (stdin.isTTY)
      stdin.off('keypress', this.#pressed).setRawMode(false).off('error', this.#hungUp).pause();
  };

  /** Writes over the lines that have changed, and never clears the screen, which would flicker. */
  draw(lines: readonly string[]): void {
    if (!this.#isOpen || process.stdout.writableNeedDrain) return;
    const changes = lines
      .map((text, row) => (text === this.#shown[row] ? '' : `${CSI}${row + 1};1H${CSI}2K${text}`))
      .join('');
    this.#shown = lines;
    if (changes) process.stdout.write(HOLD + changes + SHOW);
  }

  /** A terminal that has closed cannot be restored, and its SIGHUP ends the command. */
  readonly #hungUp = (): void => {};

  readonly #resized = (): void => {
    this.#shown = [];
    this.#redraw();
  };

  readonly #pressed = (_text: string | undefined, key: Key): void => {
    if (key.ctrl && key.name === 'z' && process.platform !== 'win32') this.#suspend();
    else if (key.ctrl && key.name === 'l') this.#resized();
    else this.#onKey(key);
  };

  /** The signal stops this process at once, and the rest runs when the shell brings it back. */
  readonly #suspend = (): void => {
    this.close();
    process.kill(0, 'SIGTSTP');
    this.open();
    // The window may have changed size meanwhile.
    process.kill(process.pid, 'SIGWINCH');
    this.#redraw();
  };
}
