// The consoles' views. The live socket sends the same.
import { InputError } from '#shared/errors';
import { argumentText } from '#shared/placeholders';
import { didYouMean } from '#shared/suggest';
import { shellLine } from '#shared/text';
import type { ShardView } from '#shared/views';
import { HttpError } from '../io/http.ts';
import { jsonMetrics } from '../report/study-evidence.ts';
import type { SystemBoard } from '../views/board.ts';
import type { Range, Zoom } from '../views/grids.ts';
import { attemptOutputs } from './attempt-routes.ts';
import { poolView } from './pool-view.ts';
import { type Call, READERS, type Route, recordOf, wholeNumberIn } from './route.ts';
import { shardStory } from './shard-view.ts';
import { currentStatus } from './status-view.ts';
import { studyView } from './study-view.ts';

function rangeIn({ query }: Call, name: string): Range | undefined {
  const written = query.get(name);
  if (!written) return undefined;
  const [, from, to] = /^(\d{1,9})-(\d{1,9})$/.exec(written) ?? [];
  if (Number(from) < Number(to)) return { from: Number(from), to: Number(to) };
  throw new InputError(`"${name}" must be two positions, the smaller first, such as 0-24.`);
}

const zoomIn = (call: Call): Zoom => ({
  configs: rangeIn(call, 'configs'),
  tuningSeeds: rangeIn(call, 'tuning_seeds'),
  seeds: rangeIn(call, 'seeds'),
});

function repeatCommand(
  howToRun: string,
  { system, sweptKeys }: SystemBoard,
  configIndex: number,
  seed: number,
): string {
  const settings = Object.entries(system.configs[configIndex] ?? {})
    .filter(([key]) => sweptKeys.includes(key))
    .map(([key, literal]) => `--config=${key}=${argumentText(literal)}`);
  return `${howToRun.replace(/^pairgrid run /, 'pairgrid repeat ')} ${shellLine([`--system=${system.name}`, `--seed=${seed}`, ...settings])}`;
}

async function shardView(call: Call): Promise<ShardView> {
  const { pool, query } = call;
  const status = currentStatus(pool, recordOf(call));
  const { board, keyOf } = pool.activity.watch(status.id);
  const [system, configIndex = 0, seed = 0] = [
    query.get('system') ?? '',
    wholeNumberIn(call, 'config_index'),
    wholeNumberIn(call, 'seed'),
  ];
  const own = board.systems.get(system);
  if (!own)
    throw new HttpError(
      404,
      `The study has no system "${system}". ${didYouMean(system, board.systems.keys())}`,
    );
  const config = own.system.configs[configIndex];
  if (!config || (board.columnOf('tune', seed) ?? board.columnOf('pair', seed)) === undefined)
    throw new HttpError(404, `The study has no such shard. "pairgrid why ${status.id}" lists them.`);

  const key = keyOf(system, config, seed);
  const counted = pool.ledger.countedAttempt(status.id, key);
  const { state } = pool.supervisor.dispatcher;
  const story = shardStory(state, pool.ledger, status, board.study, {
    key,
    system,
    config,
    configIndex,
    seed,
    attemptId: counted,
  });
  const attempt =
    counted ?? (story.attempts.findLast(({ ending }) => ending === null) ?? story.attempts.at(-1))?.id;
  const metrics = attempt
    ? (state.leases.get(attempt)?.progress?.metrics ?? pool.ledger.metricsOf(attempt))
    : {};
  return {
    ...story,
    study: status,
    metric: board.study.metric,
    command: repeatCommand(board.study.about.howToRun, own, configIndex, seed),
    attempt: attempt ?? null,
    metrics: jsonMetrics(metrics),
    ...(await attemptOutputs(pool, attempt)),
  };
}

export const viewRoutes: Route[] = [
  { method: 'GET', path: '/view', roles: READERS, answer: ({ pool }) => poolView(pool) },
  {
    method: 'GET',
    path: '/studies/:id/view',
    roles: READERS,
    answer: (call) => studyView(call.pool, recordOf(call), zoomIn(call)),
  },
  { method: 'GET', path: '/studies/:id/shard', roles: READERS, answer: shardView },
];
