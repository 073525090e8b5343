// A script under `@hydra.main`, whose flags are overrides of its config.
import { posix } from 'node:path';
import { fieldsOf } from './classes.ts';
import { distinctFlags, type Flag, fieldFlag } from './flags.ts';
import { type Composed, composeConfig, leavesOf } from './hydra-config.ts';
import { type Launch, type Logger, RUN_FOLDER } from './launch.ts';
import { programOf, type Surroundings } from './program.ts';
import { argument, keyword, type PythonSource, stringOf } from './python-source.ts';

const REQUIRED = '???';
/** The first needs no package. */
const FILE_LOGGERS = ['csv', 'tensorboard'];
const MOST_NESTING = 5;

function overrideOf(path: string, value: unknown, choices: string[] = []): Flag {
  const required = value === REQUIRED;
  const fallback = typeof value === 'boolean' ? (value ? 'True' : 'False') : JSON.stringify(value);
  return {
    spelling: `${path}=`,
    key: path.replace(/^.*[./+]/, '').replace(/\W/g, '_'),
    fallback: required ? undefined : value === null ? 'None' : fallback,
    choices,
    required,
  };
}

/** Those of a dataclass that is registered as the config. */
function structuredFlags(program: PythonSource, type: string, path: string[] = []): Flag[] {
  return fieldsOf(program, type).flatMap((field) => {
    const own = [...path, field.name];
    const inner = own.length < MOST_NESTING ? structuredFlags(program, field.type, own) : [];
    const fallback = /\bMISSING$/.test(field.fallback ?? '') ? undefined : field.fallback;
    return inner.length > 0 ? inner : fieldFlag({ ...field, fallback }, `${own.join('.')}=`);
  });
}

/** Keys that the code reads. `++` sets one whether or not the config has it. */
function readFlags({ code }: PythonSource): Flag[] {
  const reads = code.matchAll(
    /\b(?:cfg|config|conf|args)\b((?:\.(?!get\()\w+)*)(?:(?:\.get\(|\[|, *)["'](\w+)["'](?:, *([^(),]+))?)?/g,
  );
  return [...reads].flatMap(([, path = '', key, fallback]) => {
    const whole = `${path}${key ? `.${key}` : ''}`.slice(1);
    return /(^|[._])(seed|lr|learning_rate)$/.test(whole)
      ? { ...overrideOf(`++${whole}`, null), fallback }
      : [];
  });
}

/** Lightning's, as `_target_` makes them. Each folder is an expression that reads the config. */
function loggersIn(leaves: [string, unknown][]): Logger[] {
  const keyBeside = (target: string, key: string): string => `cfg.${target.replace(/_target_$/, key)}`;
  const targets = (type: RegExp): string[] =>
    leaves.flatMap(([path, value]) => (path.endsWith('_target_') && type.test(String(value)) ? path : []));
  const made = [
    ...targets(/\.CSVLogger$/).map((path): Logger => ({ kind: 'csv', folder: keyBeside(path, 'save_dir') })),
    ...targets(/\.TensorBoardLogger$/).map(
      (path): Logger => ({ kind: 'events', folder: keyBeside(path, 'save_dir') }),
    ),
  ];
  const isSilent = leaves.some(([path, value]) => /trainer\.logger$/.test(path) && !value);
  if (made.length > 0 || isSilent || targets(/Logger$/).length > 0) return made;
  return targets(/lightning\b.*\.Trainer$/).map((path) => ({
    kind: 'either',
    folder: leaves.some(([key]) => `cfg.${key}` === keyBeside(path, 'default_root_dir'))
      ? `${keyBeside(path, 'default_root_dir')} + "/lightning_logs"`
      : '"lightning_logs"',
  }));
}

/** A logger that writes files, where the config's group has one and does not choose it. */
function loggerChoice({ groups }: Composed, optionsOf: (group: string) => string[]): Record<string, string> {
  const [group, option] = [...groups].find(([name]) => /^(trainer\/)?loggers?$/.test(name)) ?? [];
  if (!group || FILE_LOGGERS.includes(String(option))) return {};
  const offered = FILE_LOGGERS.find((name) => optionsOf(group).includes(name));
  return offered ? { [group]: offered } : {};
}

export function hydraLaunch(script: PythonSource, around: Surroundings): Launch | undefined {
  const [args] = script.calls(/\bhydra\.main/);
  if (!args) return undefined;
  const text = (expression = ''): string | undefined =>
    stringOf(expression) ?? stringOf(script.assignments(expression.replace(/[^\w.]/g, ''))[0] ?? '');
  const folder = text(argument(args, 0, 'config_path')) ?? '.';
  const name = text(argument(args, 1, 'config_name')) ?? '';
  const read = (path: string): string | undefined => around.read(posix.join(folder, path));
  const optionsOf = (group: string): string[] =>
    around.list(posix.join(folder, group)).flatMap((file) => /^(.+)\.yaml$/.exec(file)?.[1] ?? []);
  const chosen = loggerChoice(composeConfig(read, name), optionsOf);
  const { config, groups } = composeConfig(read, name, chosen);
  const leaves = leavesOf(config);
  const targets = leaves.flatMap(([path, value]) => (path.endsWith('_target_') ? String(value) : []));
  const program = programOf(script, around, targets);

  const node = program.calls(/\.store/).find((call) => !keyword(call, 'group'));
  const known = [
    ...structuredFlags(program, argument(node ?? [], 1, 'node')?.replace(/\(.*/s, '') ?? ''),
    ...leaves.flatMap(([path, value]) => (/^hydra\.|(^|\.)_\w+_$/.test(path) ? [] : overrideOf(path, value))),
    ...[...groups].flatMap(([group, option]) =>
      /^hydra\b/.test(group) || group in chosen ? [] : overrideOf(group, option, optionsOf(group)),
    ),
  ];
  // The code may fill in a missing value itself.
  for (const flag of known) flag.required &&= !new RegExp(`\\.${flag.key} *=(?!=)`).test(program.skeleton);
  const added = readFlags(program).filter(({ key }) => !known.some((flag) => flag.key === key));
  const version = keyword(args, 'version_base');
  const moves = new Map(leaves).get('hydra.job.chdir') ?? (version === undefined || /1\.1/.test(version));
  return {
    program,
    flags: distinctFlags([...known, ...added]),
    after: [...Object.entries(chosen).map((choice) => choice.join('=')), `hydra.run.dir=${RUN_FOLDER}`],
    movesTo: moves ? RUN_FOLDER : undefined,
    loggers: loggersIn(leaves),
    todo:
      known.length > 0
        ? []
        : ['Found no Hydra config to read. Add its folder to code, and overrides to command.'],
  };
}
