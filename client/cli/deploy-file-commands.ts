// The `deploy` commands that write files for another program to start pairgrid from.
import type { Command } from 'commander';
import { limits } from '#shared/model/limits';
import { wholeNumber } from '../commands/usage.ts';
import { withJson } from './flags.ts';

export function addFileCommands(deploy: Command): void {
  withJson(
    deploy.command('systemd').description('write a user unit that keeps a coordinator or an agent running'),
  )
    .addArgument(deploy.createArgument('<role>', 'what it starts').choices(['coordinator', 'agent']))
    .argument('[flags...]', "after --: that command's own flags. An agent's invite comes from PAIRGRID_URL")
    .option('--dir <dir>', 'where the unit goes (default: ~/.config/systemd/user)')
    .option('--print', 'print the unit, and write nothing')
    .action(async (role, words, options) =>
      (await import('../commands/deploy-systemd.ts')).deploySystemd(deploy, role, words, options),
    );

  withJson(deploy.command('kubernetes').description('print the manifests of a coordinator and its agents'))
    .argument('[flags...]', 'after --: flags of "pairgrid agent"')
    .requiredOption('--image <image>', 'one built from deploy/Dockerfile, where the cluster can pull it')
    .option('--namespace <name>', "one that exists (default: kubectl's own)")
    .option('--agents <n>', 'agent pods', wholeNumber(10_000, 0), 1)
    .option('--gpus <n>', 'NVIDIA GPUs for each, or 0', wholeNumber(limits.gpusPerAgent, 0), 1)
    .option(
      '--cpus <n>',
      'cores for each, and so its slots (default: 2, or as many as fill its GPUs)',
      wholeNumber(limits.slotsPerAgent),
    )
    .option('--memory <size>', 'memory to request for each', '2Gi')
    .option('--storage <size>', "the coordinator's volume (default: 10Gi)")
    .option('--advertise <host[:port]>', "the address to put in invites (default: the Service's name)")
    .option('--load-balancer', 'let machines outside the cluster reach the Service')
    .option('--agents-only', 'for a pool whose coordinator is elsewhere')
    .action(async (words, options) =>
      (await import('../commands/deploy-kubernetes.ts')).deployKubernetes(deploy, words, options),
    );
}
