// A script that hands its classes to `LightningCLI`.
import { parametersOf } from './classes.ts';
import { fieldFlag } from './flags.ts';
import type { Launch } from './launch.ts';
import { argument, keyword, type PythonSource } from './python-source.ts';

export function lightningCliLaunch(source: PythonSource, program: PythonSource): Launch | undefined {
  const subclass = /\bclass (\w+)\([\w.]*LightningCLI\)/.exec(program.skeleton)?.[1];
  const [args] = source.calls(new RegExp(`(?<!class )\\b${subclass ?? 'LightningCLI'}`));
  if (!args) return undefined;
  const model = argument(args, 0, 'model_class');
  const classes = { model, data: argument(args, 1, 'datamodule_class') };
  const flags = Object.entries(classes).flatMap(([part, name = '']) =>
    parametersOf(program, name).map((field) => fieldFlag(field, `--${part}.${field.name}`)),
  );
  return {
    program,
    flags: [...flags, fieldFlag({ name: 'seed', type: 'int', fallback: 'True' }, '--seed_everything')],
    before: keyword(args, 'run') === 'False' ? [] : ['fit'],
    loggers: /Logger\b/.test(program.code) ? [] : [{ kind: 'either', folder: '"lightning_logs"' }],
    todo: model
      ? []
      : ['LightningCLI is given no model. Add your --config to command, and the metric that it logs.'],
  };
}
