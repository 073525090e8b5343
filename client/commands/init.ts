import { clip, jsonText, oneLine, shellLine } from '#shared/util/text';
import { writeStarter } from '../init/starter.ts';
import { paragraphs, screenOf, wrap } from '../terminal/layout.ts';

export function init(
  given: string | undefined,
  options: { out?: string; force?: boolean; json?: boolean },
): void {
  const { study, script, draft } = writeStarter(given ?? '.', options);
  const { entry, metric, selectOn, todo, code, cwd, data = [], metricsFrom = [] } = draft;
  const git = entry.key === 'track' ? undefined : draft.git;
  const next = shellLine(['pairgrid', 'run', study, '--dry-run']);
  if (options.json) {
    const metrics = {
      metric: metric?.name ?? null,
      select_on: selectOn?.name ?? null,
      metrics_from: metricsFrom,
    };
    const files = {
      cwd: cwd ?? null,
      git: git ?? null,
      code: code?.patterns ?? null,
      data,
      left_out: code?.others ?? [],
    };
    process.stdout.write(
      jsonText({ study, script, [entry.key]: entry.value, ...metrics, ...files, todo, next }),
    );
    return;
  }
  const screen = screenOf(process.stdout);
  const keys = {
    [entry.key]: entry.value,
    cwd,
    metrics_from: metricsFrom.join(', '),
    metric: metric?.name,
    select_on: selectOn?.name,
    systems: git && `${git} against the working tree`,
    code: code?.patterns.join(', '),
    data: clip(data.join(', '), 300),
  };
  const others = code?.others.length
    ? wrap(
        screen,
        '',
        `Not shipped, because the code does not mention them: ${clip(code.others.join(', '), 300)}. Add any that it reads to "code".`,
      )
    : [];
  const written = Object.entries(keys).flatMap(([key, value]) => (value ? [`  ${key}: ${value}`] : []));
  process.stdout.write(
    paragraphs([
      [`Wrote ${study} for ${script}`, ...written].map(oneLine),
      others,
      todo.length > 0
        ? ['To edit:', ...todo.flatMap((line) => wrap(screen, '  - ', line))]
        : ['Check that it asks the question you mean.'],
      [oneLine(`Then: ${next}`)],
    ]),
  );
}
