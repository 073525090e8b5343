// How a Python script takes its settings, whichever library reads them, and where it logs.
import type { Flag } from './flags.ts';
import type { PythonSource } from './python-source.ts';
import type { Reported } from './reported.ts';

/** A logger that the script or its config makes. */
export interface Logger {
  kind: 'csv' | 'events' | 'either';
  /** A Python expression. */
  folder: string;
  /** Where in the program it is made. */
  at?: number;
}

export interface Launch {
  /** The script with its own modules. */
  program: PythonSource;
  flags: Flag[];
  /** Words that come straight after the script, and last. */
  before?: string[];
  after?: string[];
  /** The folder that the script moves to before it runs. */
  movesTo?: string;
  /** Those that its config makes. */
  loggers?: Logger[];
  todo?: string[];
}

export interface MetricFiles {
  /** For `metrics_from`. Without any, the names are those that the script may print. */
  patterns: string[];
  reported: Reported[];
  /** The flags that the command must set, each with its words, and any further words. */
  passed: Map<Flag, string>;
  after?: string[];
  todo?: string[];
}

/** Where the command has a framework write. It is not {output}, since checkpoints would then be uploaded. */
export const RUN_FOLDER = 'outputs/run';
