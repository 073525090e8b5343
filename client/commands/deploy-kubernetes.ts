import type { Command } from 'commander';
import { stringify } from 'yaml';
import {
  type AgentsPlan,
  type Cluster,
  type CoordinatorPlan,
  INVITE,
  manifests,
  secretCommands,
} from '#deploy/services/kubernetes';
import { stopSeconds } from '#deploy/services/stop-time';
import { InputError } from '#shared/util/errors';
import { jsonText } from '#shared/util/text';
import { parseAddress } from '#shared/wire/invite';
import { type AgentFlags, readAgentFlags } from './agent-flags.ts';
import { termsOf } from './lending.ts';
import { flagWord, type PassedFlags, readPassedFlags } from './passed-flags.ts';

interface KubernetesFlags {
  image: string;
  namespace?: string;
  agents: number;
  gpus: number;
  cpus?: number;
  memory: string;
  storage?: string;
  advertise?: string;
  loadBalancer?: boolean;
  agentsOnly?: boolean;
  json?: boolean;
}

const DEFAULT_CPUS = 2;

const FORMS = {
  image: { pattern: /^[a-z0-9][\w.:/@-]*$/i, wanted: "an image's name, such as registry.example/pairgrid:1" },
  namespace: {
    pattern: /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/,
    wanted: 'up to 63 lower-case letters, digits and inner hyphens',
  },
  // Kubernetes would take 10 for ten bytes, and 10m for a hundredth of one.
  size: {
    pattern: /^(?=[\d.]*[1-9])\d+(\.\d+)?[MGTP]i?$/,
    wanted: 'a size as Kubernetes writes it, such as 10Gi',
  },
};

function checked(flag: string, text: string, form: keyof typeof FORMS): string {
  if (FORMS[form].pattern.test(text)) return text;
  throw new InputError(`${flag} needs ${FORMS[form].wanted}, but got ${JSON.stringify(text)}.`);
}

function planCoordinator({
  agentsOnly,
  storage,
  advertise,
  loadBalancer = false,
}: KubernetesFlags): CoordinatorPlan | undefined {
  if (agentsOnly) {
    if (storage === undefined && advertise === undefined && !loadBalancer) return undefined;
    throw new InputError(
      '--storage, --advertise and --load-balancer are for the coordinator, which --agents-only leaves out. Drop them, or it.',
    );
  }
  return {
    storage: checked('--storage', storage ?? '10Gi', 'size'),
    advertise: advertise === undefined ? undefined : parseAddress(advertise, '--advertise'),
    loadBalancer,
  };
}

function planAgents(
  { agents, gpus, cpus, memory }: KubernetesFlags,
  { flags, values, invite }: PassedFlags<AgentFlags>,
): AgentsPlan {
  if (invite !== undefined)
    throw new InputError(
      `Agents read their invite from the Secret ${INVITE.name}, so give only flags after --. The output says how to make it.`,
    );
  if (values.idleExit !== undefined || values.deadline !== undefined)
    throw new InputError(
      'Kubernetes restarts an agent that leaves, so drop --idle-exit and --deadline, and scale the Deployment instead.',
    );
  const { lending } = readAgentFlags(values);
  if (cpus !== undefined && cpus < gpus && lending.slots === undefined)
    throw new InputError(
      `--cpus ${cpus} gives each agent fewer slots than its ${gpus} GPUs. Raise it, or add: -- --slots ${gpus}`,
    );
  return {
    count: agents,
    gpus,
    cpus: cpus ?? termsOf(lending, DEFAULT_CPUS, gpus).slots,
    memory: checked('--memory', memory, 'size'),
    words: flags.map(flagWord),
    stopSeconds: stopSeconds(lending.graceMs),
  };
}

const instructions = (cluster: Cluster): string[] => [
  `Apply this with "kubectl apply -f". The agents wait for the Secret ${INVITE.name}, which holds their invite.`,
  cluster.coordinator ? 'Make it once, afterwards:' : "Make it once, with an agent's invite in PAIRGRID_URL:",
  ...secretCommands(cluster).map((line) => `  ${line}`),
];

export function deployKubernetes(deploy: Command, words: string[], flags: KubernetesFlags): void {
  const cluster: Cluster = {
    image: checked('--image', flags.image, 'image'),
    namespace:
      flags.namespace === undefined ? undefined : checked('--namespace', flags.namespace, 'namespace'),
    coordinator: planCoordinator(flags),
    agents: planAgents(flags, readPassedFlags(deploy, 'agent', words)),
  };
  const items = manifests(cluster);
  const lines = instructions(cluster);
  // Kubernetes reads YAML 1.1, in which a bare `off` is false.
  const documents = items.map((item) =>
    stringify(item, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 }),
  );
  process.stdout.write(
    flags.json
      ? jsonText({ apiVersion: 'v1', kind: 'List', items })
      : lines.map((line) => `# ${line}\n`).join('') + documents.join('---\n'),
  );
  // Piped into kubectl, the comments would go unread.
  if (flags.json || !process.stdout.isTTY) process.stderr.write(`${lines.join('\n')}\n`);
}
