// Whether some agents could ever run a study, by the scheduler's own rules.
export { venuesFor } from './core/venues.ts';
export { whatIsLacking } from './core/waiting.ts';
