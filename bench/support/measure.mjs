// Taking turns, and printing what was measured.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

const figure = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

export function printFigures(name, values, unit) {
  const range = `(${figure(Math.min(...values))} to ${figure(Math.max(...values))})`;
  console.log(`  ${name.padEnd(44)}${figure(median(values)).padStart(8)} ${unit.padEnd(9)}${range}`);
  return median(values);
}

/** Round by round, so that a slow minute of the machine is shared. Gives each one's median. */
export async function inTurn(title, unit, repeats, contenders) {
  console.log(`\n${title}`);
  const results = Object.keys(contenders).map((name) => [name, []]);
  for (let round = 0; round < repeats; round++)
    for (const [name, values] of results) values.push(await contenders[name]());
  return Object.fromEntries(results.map(([name, values]) => [name, printFigures(name, values, unit)]));
}

export function judge(what, value, unit, { least = -Infinity, most = Infinity }) {
  const target = most === Infinity ? `at least ${least}` : `at most ${most}`;
  const verdict = value >= least && value <= most ? 'met' : 'MISSED';
  console.log(`  → ${what}: ${figure(value)}${unit}; the target is ${target}${unit}: ${verdict}`);
}

export async function inFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'pgb-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Runs a program to its end, and throws unless it succeeds. */
export async function timed(program, args, options) {
  const startedAtMs = performance.now();
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const outputs = Promise.all([text(child.stdout), text(child.stderr)]);
  const [status] = await once(child, 'exit');
  const seconds = (performance.now() - startedAtMs) / 1000;
  const [stdout, stderr] = await outputs;
  if (status !== 0) throw new Error(`${[program, ...args].join(' ')} failed:\n${stderr.slice(-4000)}`);
  return { seconds, stdout };
}

export const peakMib = (pid) =>
  Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
