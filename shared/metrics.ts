/** What a shard measured, by name. NaN and the infinities are values too: they mark a diverged run. */
export type Metrics = Record<string, number>;
