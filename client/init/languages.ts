// The kinds of script that a starter study can run.
import { extname } from 'node:path';

export const INTERPRETERS: Record<string, string> = {
  '.py': 'python',
  '.sh': 'bash',
  '.r': 'Rscript',
  '.jl': 'julia',
  '.js': 'node',
  '.mjs': 'node',
  '.cjs': 'node',
};

export const extensionOf = (path: string): string => extname(path).toLowerCase();
export const isTrack = (path: string): boolean => ['.ts', '.mts'].includes(extensionOf(path));
