// Loads a user's TypeScript track, so that a client can read its defaults.
export { loadTrackFile } from './runners/tfjs/track-file.ts';
