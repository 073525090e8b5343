// Reads the step in a checkpoint's name, such as `epoch=3-step=1500.ckpt`, `out/checkpoint-500` or `model_0005000.pth`.

export interface CheckpointName {
  position: number;
  /** The rest of the name, less its scores, which the checkpoints of one run share. */
  stem: string;
  /** Whether a word says that the number counts training. A bare one may be a seed. */
  isWorded: boolean;
}

const counted = (words: string): RegExp =>
  new RegExp(`(?<![a-z])(?:${words})[\\s_=:.-]*(\\d+)|(?<![\\d.])(\\d+)[_-]?(?:${words})s(?![a-z])`, 'gi');

/** The finest first. */
const COUNTS = ['(?:global)?step|it(?:er(?:ation)?)?|update', 'checkpoint|ckpt|snapshot', 'epoch|ep'].map(
  counted,
);
const SCORE = /\d+\.\d+/g;
const SAVED =
  /(?<!(?:seed|fold|run|trial|split|rep|rank|\d)[_=-]?)(\d+)\.(?:pth?|pth\.tar|ckpt|bin|safetensors|h5|keras|pkl|npz|zip)$/i;
const PADDED = /(?<=(?:model|weights)[_.-]?)(0\d{4,})$/i;

export function checkpointName(label: string): CheckpointName | undefined {
  const worded = COUNTS.map((count) => [...label.matchAll(count)].at(-1)).find(Boolean);
  const [, before, after] = worded ?? SAVED.exec(label) ?? PADDED.exec(label) ?? [];
  if ((before ?? after) === undefined) return undefined;
  const patterns = worded ? [...COUNTS, SCORE] : [SAVED, PADDED, SCORE];
  const stem = patterns.reduce((text, pattern) => text.replace(pattern, ''), label);
  return { position: Number(before ?? after), stem, isWorded: worded !== undefined };
}
