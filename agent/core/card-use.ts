// Whether someone else is using a card, judged over its readings.
import { timing } from '#shared/model/limits';
import type { CardReading } from './nvidia-output.ts';
import { type Baseline, type Presence, signsOfOwner, unlistedMib } from './owner-signs.ts';

export class CardUse {
  /** The sign of its owner, while the card is not ours to use. */
  busy: string | null = null;
  #signKeys: string[] = [];
  #quietSinceMs: number | undefined;
  #readAtMs = 0;
  #baseline: Baseline | undefined;

  /** The last reading had a sign, which the next has yet to confirm. */
  get isInDoubt(): boolean {
    return this.busy === null && this.#signKeys.length > 0;
  }

  observe(card: CardReading, ours: Presence, nowMs: number): void {
    const signs = signsOfOwner(card, ours, this.#baseline);
    // One reading may catch a window being drawn, or a shard of ours as it exits.
    const confirmed = signs.find(({ key }) => this.busy !== null || this.#signKeys.includes(key));
    this.#signKeys = signs.map(({ key }) => key);
    this.#readAtMs = nowMs;
    this.#quietSinceMs = confirmed ? undefined : (this.#quietSinceMs ?? nowMs);
    if (confirmed) this.busy = confirmed.description;
    else if (nowMs - (this.#quietSinceMs ?? nowMs) >= timing.cardQuietMs) this.busy = null;
    if (signs.length === 0 && !ours.lately && ours.pids.size === 0)
      this.#baseline = { pids: card.processes.map(({ pid }) => pid), unlistedMib: unlistedMib(card) };
  }

  /** An owner does not leave because a reading failed, but broken telemetry must not stop work for good. */
  missReading(nowMs: number): void {
    this.#signKeys = [];
    if (nowMs - this.#readAtMs >= timing.cardBlindMs) this.busy = null;
  }
}
