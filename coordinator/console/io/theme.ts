// Light or dark: the system's choice, unless the reader has made another.
import { recall, remember } from './storage.ts';

export function applyTheme(): void {
  document.documentElement.dataset.theme = recall('theme') ?? 'system';
}

/** Toggling back to the system's choice follows the system again. */
export function toggleTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (recall('theme') ?? system) === 'dark' ? 'light' : 'dark';
  remember('theme', next === system ? null : next);
  applyTheme();
}
