// A script that takes its flags through Hugging Face's `HfArgumentParser`.
import { fieldsOf, lineageOf } from './classes.ts';
import { distinctFlags, type Flag, fieldFlag } from './flags.ts';
import type { Launch } from './launch.ts';
import { argument, type PythonSource } from './python-source.ts';

export const TRAINING_ARGUMENTS = /\b(?:\w*TrainingArguments|(?:SFT|DPO|GRPO|KTO|ORPO|Reward)Config)/;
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

/** `source` makes the parser. `added` are those that the script adds to the parser itself. */
export function hfLaunch(
  source: PythonSource,
  program: PythonSource,
  added: readonly Flag[],
): Launch | undefined {
  const [args] = source.calls(/\b(?:HfArgumentParser|TrlParser)/);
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
    flags: distinctFlags([...fields.map((field) => fieldFlag(field, `--${field.name}`)), ...added]),
    after: stages.map((stage) => `--${stage}`),
  };
}
