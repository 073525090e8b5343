import { surveyHardware } from '#agent/machine';
import { OperationError } from '#shared/util/errors';
import { jsonText } from '#shared/util/text';
import { type Check, examine, type Findings } from '../doctor/examine.ts';
import { trials } from '../doctor/trials.ts';
import { columns, paragraphs, type Screen, screenOf, wrap } from '../terminal/layout.ts';
import { readingCells } from '../terminal/pool.ts';
import { note } from './output.ts';

interface DoctorFlags {
  url?: string;
  python?: string;
  gpus?: string;
  train?: boolean;
  json?: boolean;
}

const STYLES = { ok: 'green', missing: 'dim', broken: 'red' } as const;

function checkLines(screen: Screen, { name, state, detail }: Check): string[] {
  const [first = '', ...rest] = wrap(screen, `  ${state.padEnd(9)}`, `${name}: ${detail}`);
  return [first.replace(state, screen.paint(STYLES[state], state)), ...rest];
}

function render(screen: Screen, findings: Findings, trained: Check[] | undefined): string {
  const { devices, backends, python, coordinator, paused, problems, advice } = findings;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [screen.paint('bold', title), ...lines] : [];
  const bullets = (texts: string[]): string[] => texts.flatMap((text) => wrap(screen, '  - ', text));
  const rows = devices.map((device) => [device.name, ...readingCells(device), device.backend ?? 'none']);
  const gpus = devices.filter(({ kind }) => kind === 'gpu');
  return paragraphs([
    section('Devices', columns(screen, ['name', 'load', 'memory', 'temp', 'backend'], rows)),
    section(
      'GPUs',
      gpus.flatMap(({ id, busy_because }) =>
        wrap(screen, '  ', `${id}: ${busy_because ? `busy, as ${busy_because}` : 'free'}`),
      ),
    ),
    section(
      'Checks',
      [...backends, python, coordinator].flatMap((check) => checkLines(screen, check)),
    ),
    section('Training', trained?.flatMap((check) => checkLines(screen, check)) ?? []),
    section('Problems', bullets(problems)),
    section('Notes', bullets([...(paused ? [`Agents here take no work now: ${paused}.`] : []), ...advice])),
  ]);
}

export async function doctor(flags: DoctorFlags): Promise<void> {
  const survey = await surveyHardware({ backend: 'auto', gpus: flags.gpus, fresh: true });
  const findings = await examine(survey, flags);
  let training: Check[] | undefined;
  if (flags.train) {
    note('Training on each kind of device…');
    training = [];
    for await (const check of trials(survey.hardware, findings.devices, flags.python)) training.push(check);
    if (training.length === 0) findings.advice.push('--train found no GPU and no installed backend to try.');
  }
  process.stdout.write(
    flags.json ? jsonText({ ...findings, training }) : render(screenOf(process.stdout), findings, training),
  );
  const failed = training?.find(({ state }) => state === 'broken');
  if (failed) throw new OperationError(`${failed.name} failed its check.`);
}
