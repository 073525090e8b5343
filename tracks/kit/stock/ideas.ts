// A track from a few lines: each idea overrides one part of the same training, on any of the stock tasks.
import type { Metrics } from '#shared/model/metrics';
import type { StudyKeys } from '#shared/model/study-keys';
import { didYouMean } from '#shared/util/suggest';
import { bySystem, readConfig } from '../training/config.ts';
import type { Example, Vector } from '../training/data.ts';
import type { ShardContext, Track } from '../training/define-track.ts';
import type { Activation } from '../training/layers.ts';
import { mlp_tiny } from '../training/mlp.ts';
import type { Loss, Model } from '../training/model.ts';
import type { Optimizer } from '../training/optimizer.ts';
import { train } from '../training/train.ts';
import { transformer_tiny } from '../training/transformer.ts';
import { at } from '../training/vectors.ts';
import { dynamics } from './dynamics.ts';
import { language } from './language.ts';
import { accuracy, crossEntropy, lossOf, trivialLoss } from './scores.ts';
import { sequence } from './sequence.ts';
import type { StockTask } from './task.ts';
import { vision } from './vision.ts';

const TASKS = new Map<unknown, StockTask>(Object.entries({ sequence, dynamics, vision, language }));

/** Whatever is left out is the baseline's. */
export interface Idea {
  /** In place of ReLU. */
  activation?: Activation;
  /** In place of the task's loss, for training. Every system is still scored on the task's own. */
  loss?: Loss;
  /** In place of Adam. */
  optimizer?: Optimizer;
  /** Applied to every input, in training and after it. A transformer's must keep a whole number of features a token. */
  input?(x: Vector): Vector;
}

const PARTS = ['activation', 'loss', 'optimizer', 'input'];

export interface IdeaContext {
  task: string;
  /** Its loss is the cross-entropy of logits against one-hot targets, and not the squared error. */
  classifies: boolean;
  /** The config's keys besides `task`, `file`, `lr` and `epochs`. */
  settings: Record<string, unknown>;
}

export interface IdeaStudy extends StudyKeys {
  name: string;
  /** By system name. One named `baseline` changes what the others are compared with. */
  ideas: Record<string, Idea | ((context: IdeaContext) => Idea)>;
}

function checked(name: string, idea: Idea): Idea {
  if (typeof idea !== 'object' || idea === null)
    throw new Error(`The idea "${name}" must be an object with one of: ${PARTS.join(', ')}.`);
  for (const [part, value] of Object.entries(idea)) {
    if (!PARTS.includes(part))
      throw new Error(`The idea "${name}" has an unknown part "${part}". ${didYouMean(part, PARTS)}`);
    if (value !== undefined && typeof value !== 'function')
      throw new Error(`The "${part}" of the idea "${name}" must be a function.`);
  }
  return idea;
}

function modelFor({ tokens, classifies }: StockTask, { x, y }: Example, { activation, loss }: Idea): Model {
  if (tokens && x.length % tokens !== 0)
    throw new Error(
      `"input" gave ${x.length} numbers, which do not divide into this task's ${tokens} tokens. Give each token as many.`,
    );
  const network = tokens
    ? transformer_tiny({ tokens, features: x.length / tokens, outputs: y.length, activation })
    : mlp_tiny({ inputs: x.length, outputs: y.length, activation });
  return { ...network, loss: loss ?? (classifies ? crossEntropy : undefined) };
}

/** Throws on a mistake in a shard's system or config. */
function resolve(
  ideas: IdeaStudy['ideas'],
  system: string,
  config: Record<string, unknown>,
): { task: StockTask; file: unknown; lr: number; epochs: number; idea: Idea } {
  const { task: name, file, ...rest } = config;
  const task = TASKS.get(name);
  if (!task)
    throw new Error(
      `There is no stock task "${name}". List some of these under "tasks": ${[...TASKS.keys()].join(', ')}.`,
    );
  const { lr: givenRate, epochs: givenEpochs = task.epochs, ...settings } = rest;
  const chosen = bySystem(system, ideas);
  const isMade = typeof chosen === 'function';
  const numbers = { lr: givenRate, epochs: givenEpochs, ...(!isMade && settings) };
  const { lr, epochs } = readConfig(numbers, { lr: 'positive', epochs: 'count' });
  const idea = isMade
    ? checked(system, chosen({ task: String(name), classifies: task.classifies, settings }))
    : chosen;
  return { task, file, lr, epochs, idea };
}

async function runIdea(
  ideas: IdeaStudy['ideas'],
  shard: ShardContext<Record<string, unknown>>,
): Promise<Metrics> {
  const { task, file, lr, epochs, idea } = resolve(ideas, shard.system, shard.config);
  const data = file === undefined ? task.generated(shard.seed) : task.fromFile(String(file), shard.seed);
  const { input = (x) => x, optimizer } = idea;
  const examples = data.train.map(({ x, y }) => ({ x: input(x), y }));
  const trained = await train(shard, {
    model: modelFor(task, at(examples, 0), idea),
    examples,
    lr,
    epochs,
    optimizer,
  });

  const outputsOn = (held: readonly Example[]): Promise<number[][]> =>
    trained.predict(held.map(({ x }) => input(x)));
  const outputs = await outputsOn(data.test);
  return {
    val_loss: lossOf(task, await outputsOn(data.val), data.val),
    test_loss: lossOf(task, outputs, data.test),
    trivial_loss: trivialLoss(task, data),
    ...(task.classifies && { test_accuracy: accuracy(outputs, data.test) }),
  };
}

/** A track that holds each idea against a baseline on the stock tasks. Any key of a study may be given too. */
export function defineIdeas({ ideas, ...keys }: IdeaStudy): Track<Record<string, unknown>> {
  const all: IdeaStudy['ideas'] = { baseline: {}, ...ideas };
  for (const [name, idea] of Object.entries(all)) if (typeof idea !== 'function') checked(name, idea);
  if (Object.keys(all).length < 2)
    throw new Error('"ideas" is empty. Add one, such as { silu: { activation } }.');
  return {
    metric: 'test_loss',
    select_on: 'val_loss',
    tasks: [...TASKS.keys()] as string[],
    replicas: true,
    limitations: 'The stock tasks and their models are tiny, so a verdict here may not hold at scale.',
    ...keys,
    grid: { lr: [0.001, 0.003, 0.01, 0.03], ...keys.grid },
    systems: { ...Object.fromEntries(Object.keys(all).map((name) => [name, {}])), ...keys.systems },
    check: (system, config) => void resolve(all, system, config),
    run: (shard) => runIdea(all, shard),
  };
}
