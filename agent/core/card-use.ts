// Whether someone else is using a card, judged over its readings.
import { timing } from '#shared/limits';
import type { CardProcess, CardReading } from './nvidia-output.ts';
import {
  type Baseline,
  type Presence,
  programOf,
  signsOfOwner,
  strangersOn,
  unlistedMib,
  unrecognised,
} from './owner-signs.ts';

/** How often in a row the strangers must leave together with our shards, to be taken for those shards. */
const COINCIDENCES = 2;

export class CardUse {
  /** The sign of its owner, while the card is not ours to use. */
  busy: string | null = null;
  #signKeys: string[] = [];
  #signAtMs = 0;
  #baseline: Baseline | undefined;
  /** In a container, nvidia-smi shows our shards with the host's pids and no name. */
  readonly #disguises = new Map([['', 1]]);
  /** Those that the card was last given up for, if they could have been our own shards. */
  #suspects: CardProcess[] = [];
  #coincidences = 0;

  /** The last reading had a sign, which the next has yet to confirm. */
  get isInDoubt(): boolean {
    return this.busy === null && this.#signKeys.length > 0;
  }

  observe(card: CardReading, ours: Presence, nowMs: number): void {
    if (ours.runners === 0) this.#checkSuspects(card);
    const strangers = strangersOn(card, ours, this.#baseline, this.#disguises);
    const signs = signsOfOwner(card, ours, this.#baseline, strangers);
    // One reading may catch a window being drawn, or a shard of ours as it exits.
    const confirmed = signs.find(({ key }) => this.busy !== null || this.#signKeys.includes(key));
    this.#signKeys = signs.map(({ key }) => key);
    if (confirmed) {
      if (this.busy === null && unrecognised(ours) > 0) this.#suspects = strangers;
      this.busy = confirmed.description;
      this.#signAtMs = nowMs;
    } else if (nowMs - this.#signAtMs >= timing.cardQuietMs) {
      this.busy = null;
    }
    if (signs.length === 0 && !ours.lately && ours.pids.size === 0)
      this.#baseline = { pids: card.processes.map(({ pid }) => pid), unlistedMib: unlistedMib(card) };
  }

  /** Without readings there is no sign of anyone, and broken telemetry must not stop work. */
  forget(): void {
    this.busy = null;
    this.#signKeys = [];
  }

  // A shard that a daemon such as Docker starts for us looks like a stranger, and would chase itself off for ever.
  #checkSuspects({ processes }: CardReading): void {
    const suspects = this.#suspects.splice(0);
    if (suspects.length === 0) return;
    const haveLeft = !suspects.some(({ pid }) => processes.some((process) => process.pid === pid));
    this.#coincidences = haveLeft ? this.#coincidences + 1 : 0;
    if (this.#coincidences < COINCIDENCES) return;
    for (const program of suspects.map(programOf))
      this.#disguises.set(program, suspects.filter((suspect) => programOf(suspect) === program).length);
  }
}
