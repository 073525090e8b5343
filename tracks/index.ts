// The built-in tracks. Loading them does not load TensorFlow.js.
import blochGaugePde from './bloch_gauge_pde.ts';
import type { Track } from './kit/index.ts';

/** Each track checks its own config, so `run` takes any parsed JSON object. */
export const builtinTracks: ReadonlyMap<string, Track<Record<string, unknown>>> = new Map(
  [blochGaugePde].map((track) => [track.name, track]),
);
