// compare, from a file's text to its report, without a process.
import { compareText } from '#client/compare/compare';

export const compared = (text, flags = {}, path = 'results.csv') =>
  compareText({ path, text: Array.isArray(text) ? text.join('\n') : text }, flags, '0.0.0').report;

/** By system, its scores in seed order. */
export const scores = (...args) =>
  Object.fromEntries(compared(...args).systems.map(({ name, per_seed }) => [name, per_seed]));

export const warning = (report, wanted) => report.warnings.find(({ code }) => code === wanted)?.message;
