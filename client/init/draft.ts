// What can be told of a study from its script, without running it.
import {
  baselineFirst,
  commandOf,
  type Draft,
  metricsOf,
  RATE_KEYS,
  rateOf,
  USUAL_RATE,
} from './draft-parts.ts';
import { flagDraft } from './flag-draft.ts';
import { isTrack } from './languages.ts';
import { NO_SURROUNDINGS } from './program.ts';
import { PythonSource } from './python-source.ts';
import { dictKeys } from './reported.ts';

function functionDraft(script: string, source: PythonSource, body: string, git?: string): Draft {
  const todo: string[] = [];
  const reads = [
    ...source.code.matchAll(/\bconfig(?:\[["'](\w+)["']\]|\.get\(["'](\w+)["'](?:,([^)]*))?\))/g),
  ].map(([, needed, optional, fallback]) => ({ key: needed ?? optional ?? '', needed, fallback }));
  const read = RATE_KEYS.flatMap((key) => reads.filter((each) => each.key === key))[0];
  const rate = read && rateOf(read.key, read.fallback, todo);
  if (!rate) todo.push('Found no learning rate, such as config["lr"], so nothing is tuned. Add a grid.');
  const missing = new Set(reads.flatMap(({ needed }) => (needed && needed !== rate?.key ? [needed] : [])));
  if (missing.size > 0)
    todo.push(`The script also reads ${[...missing].join(', ')} from config. Add values to grid.`);

  const compared = [...source.code.matchAll(/\bsystem\s*[=!]=\s*["']([^"'\n]+)["']/g)].flatMap(
    ([, name]) => name ?? [],
  );
  const names = [...new Set(compared)];
  // One name is tested for, and the other system is whatever is left.
  if (names.length === 1) names.push(names[0] === 'baseline' ? 'idea' : 'baseline');
  if (names.length === 0 && !git)
    todo.push('Found no test such as system == "idea". Make the two systems differ.');
  return {
    entry: { key: 'python', value: `${script}:run` },
    rate,
    systems: names.length > 0 ? { values: baselineFirst(names) } : undefined,
    ...metricsOf(dictKeys(body), todo),
    otherFlags: [],
    todo,
  };
}

/** `script` is relative to the study's folder, with forward slashes. `git` is the branch to compare with. */
export function pythonDraft(script: string, text: string, git?: string, around = NO_SURROUNDINGS): Draft {
  const source = new PythonSource(text);
  const [body] = source.blocks(/def run\(\s*system\b[^,]*,\s*config\b[^()]*,\s*seed\b/);
  return body === undefined
    ? flagDraft(script, source, around, git)
    : functionDraft(script, source, body, git);
}

/** For a script that is not read. */
export function plainDraft(script: string, git?: string): Draft {
  const nothing = { otherNames: [], otherFlags: [] };
  if (isTrack(script)) return { entry: { key: 'track', value: `./${script}` }, ...nothing, todo: [] };
  return {
    entry: commandOf(script, [...(git ? [] : ['--system {system}']), '--lr {lr}', '--seed {seed}']),
    rate: { key: 'lr', middle: USUAL_RATE },
    ...nothing,
    todo: [
      'Only Python scripts are read, so the flags in command and the grid are guesses. Make them match the script.',
      'Set metric to a name that the script prints, as in val_loss=0.12.',
    ],
  };
}
