// The built-in tracks. Loading them does not load TensorFlow.js.
import blochGaugePde from './bloch_gauge_pde.ts';
import type { Track } from './kit/index.ts';
import kpzFieldForecast from './kpz_field_forecast.ts';
import quadraticContextMultitoken from './quadratic_context_multitoken.ts';
import sequence from './sequence.ts';
import stochasticExpectation from './stochastic_expectation.ts';

const tracks = [stochasticExpectation, quadraticContextMultitoken, blochGaugePde, sequence, kpzFieldForecast];

/** Each track checks its own config, so `run` takes any parsed JSON object. */
export const builtinTracks: ReadonlyMap<string, Track<Record<string, unknown>>> = new Map(
  tracks.map((track) => [track.name, track]),
);
