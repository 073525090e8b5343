// A script that uses Hugging Face's `HfArgumentParser` or `Trainer`.
import { fieldsOf, lineageOf } from './classes.ts';
import { fieldFlag, passing } from './flags.ts';
import type { Launch } from './launch.ts';
import type { MetricFiles } from './metric-files.ts';
import { isOutside, knownFolder, writtenPath } from './paths.ts';
import { argument, keyword, type PythonSource, stringOf } from './python-source.ts';
import { dictKeys } from './reported.ts';

const TRAINING_ARGUMENTS = /\b(?:\w*TrainingArguments|(?:SFT|DPO|GRPO|KTO|ORPO|Reward)Config)/;
/** Those of TrainingArguments that a study most often sets. */
const USUAL_FIELDS = {
  learning_rate: '5e-5',
  seed: '42',
  output_dir: 'None',
  report_to: 'None',
  num_train_epochs: '3.0',
  max_steps: '-1',
  per_device_train_batch_size: '8',
  weight_decay: '0.0',
  warmup_steps: '0',
  lr_scheduler_type: '"linear"',
};

export function hfLaunch(program: PythonSource): Launch | undefined {
  const [args] = program.calls(/\b(?:HfArgumentParser|TrlParser)/);
  if (!args) return undefined;
  const written = argument(args, 0, 'dataclass_types') ?? '';
  const classes =
    ((/^\w+$/.test(written) && program.assignments(written)[0]) || written).match(/[\w.]+/g) ?? [];
  const trains = classes.some((name) =>
    lineageOf(program, name).some((each) => TRAINING_ARGUMENTS.test(each)),
  );
  const usual = Object.entries(trains ? USUAL_FIELDS : {}).map(([name, fallback]) => ({
    name,
    type: '',
    fallback,
  }));
  const fields = [...usual, ...classes.flatMap((name) => fieldsOf(program, name.replace(/.*\./, '')))];
  const stages = ['do_train', 'do_eval'].filter((stage) => trains && program.skeleton.includes(`.${stage}`));
  return {
    program,
    flags: [...new Map(fields.map((field) => [field.name, fieldFlag(field, `--${field.name}`)])).values()],
    after: stages.map((stage) => `--${stage}`),
  };
}

/** The JSON files that hold the last evaluation, and the history before it. */
function savedFiles(program: PythonSource): string[] {
  const lastAt = (callee: RegExp): number => program.placedCalls(callee).at(-1)?.at ?? -1;
  const [saved, evaluated] = [lastAt(/\.save_state/), lastAt(/trainer\.evaluate/)];
  const splits = program.calls(/\.save_metrics/).map((args) => stringOf(argument(args, 0, 'split') ?? ''));
  if (splits.includes('eval')) return [...(saved < 0 ? [] : ['trainer_state.json']), 'eval_results.json'];
  return saved > evaluated ? ['trainer_state.json'] : [];
}

/** As the Trainer names them. */
function trainerNames(program: PythonSource, evaluates: boolean): string[] {
  const [computed = ''] = program.blocks(/[ \t]*def compute_metrics\b/);
  const own = dictKeys(/\breturn\b.*/.exec(computed)?.[0] ?? '').map(({ name }) => `eval_${name}`);
  return evaluates ? ['eval_loss', ...own] : ['train_loss'];
}

/**
 * The files are named one by one, since the Trainer's folder also holds a model's config and vocabulary. Without
 * `patterns`, the names are those that it prints.
 */
export function trainerFiles(launch: Launch): MetricFiles | undefined {
  const { program, flags } = launch;
  const reportTo = flags.find(({ spelling }) => spelling === '--report_to');
  const [made] = program.calls(new RegExp(`(?<!class )${TRAINING_ARGUMENTS.source}`));
  if (!(made ?? reportTo) || program.calls(/Trainer/).length === 0) return undefined;
  const folder = made ? (argument(made, 0, 'output_dir') ?? '"trainer_output"') : 'arguments.output_dir';
  const { pattern, passed } = writtenPath(folder, launch);
  const inFolder = (name: string): string =>
    `${pattern === knownFolder(pattern) ? pattern : `${knownFolder(pattern)}/**`}/${name}`.replace(
      /^\.\//,
      '',
    );

  const isEvaluated = /trainer\.evaluate\(|\beval(uation)?_strategy\b/.test(program.skeleton);
  const mayEvaluate = !made && !isEvaluated && /\beval_dataset *=(?! *None\b)/.test(program.skeleton);
  const names = trainerNames(program, isEvaluated || mayEvaluate);
  const saved = savedFiles(program);
  const writesEvents = made ? /tensorboard/.test(keyword(made, 'report_to') ?? '') : saved.length === 0;
  if (isOutside(pattern) || (saved.length === 0 && !writesEvents))
    return {
      patterns: [],
      reported: names.map((name) => ({ name, context: name })),
      passed: new Map(),
      todo: [
        'The Trainer prints its metrics rounded. Call trainer.save_state() after the last evaluation, and add its trainer_state.json to metrics_from.',
      ],
    };

  if (!made && reportTo) passed.set(reportTo, passing(reportTo, writesEvents ? 'tensorboard' : 'none'));
  const isSaved = saved.length > 0;
  const inEvents = (name: string): string =>
    name.replace(/^eval_/, 'eval/').replace(/^train_/, 'train/train_');
  return {
    patterns: isSaved
      ? saved.map(inFolder)
      : [made && keyword(made, 'logging_dir') ? '**/*.tfevents.*' : inFolder('runs')],
    reported: (isSaved ? names : names.map(inEvents)).map((name) => ({ name, context: name })),
    passed,
    after: mayEvaluate ? ['--eval_strategy epoch'] : [],
    todo:
      isSaved || made
        ? []
        : ['The script saves no metrics, so command asks for TensorBoard files. Install tensorboard.'],
  };
}
