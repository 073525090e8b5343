// The commands that start agents on other machines: over ssh, and as Slurm jobs.
import { type Command, Option } from 'commander';
import { limits } from '#shared/model/limits';
import type { Passed } from '../commands/agent-flags.ts';
import { repeated, wholeNumber } from '../commands/usage.ts';
import { withJson, withPool } from './flags.ts';

/** Commander drops the `--`, and gives what stood on both sides of it as one list. */
async function splitOperands(deploy: Command, operands: string[]): Promise<[string[], Passed]> {
  const dashes = process.argv.indexOf('--');
  const words = dashes < 0 ? [] : process.argv.slice(dashes + 1);
  const flags = (await import('../commands/agent-flags.ts')).checkPassedFlags(deploy, words);
  return [operands.slice(0, operands.length - words.length), { isGiven: dashes >= 0, words, flags }];
}

export function addRemoteCommands(deploy: Command): void {
  withJson(
    deploy.command('ssh').description('copy this pairgrid to hosts, and start or upgrade an agent on each'),
  )
    .usage('[options] <host...> [-- agent flags]')
    .argument('<host...>', 'as ssh knows them, such as gpu1 or user@gpu2')
    .option('--status', "only show each host's agent")
    .addOption(new Option('--stop', 'make the agents give their shards back and leave').conflicts('status'))
    .option('-F, --ssh-config <file>', "in place of ssh's usual config")
    .option('--node <path>', 'Node on the hosts (default: from their PATH, nvm or conda)')
    .option('--invite <url>', "for every agent (default: PAIRGRID_URL, or one each from this home's pool)")
    .action(async (operands, options) =>
      (await import('../commands/deploy-ssh.ts')).deploySsh(
        ...(await splitOperands(deploy, operands)),
        options,
      ),
    );

  withPool(deploy.command('slurm').description('submit agents as Slurm jobs while shards wait'))
    .usage('[options] [-- agent flags]')
    .argument('[flags...]', 'after --, for each agent')
    .option('--max-jobs <n>', 'the most jobs at once, pending or running', wholeNumber(10_000), 4)
    .option('--partition <name>', "Slurm's partition")
    .option('--account <name>', 'the account to charge')
    .option('--gpus <[type:]n>', 'GPUs for each job')
    .addOption(new Option('--gres <list>', 'in place of --gpus, such as gpu:a100:1').conflicts('gpus'))
    .option('--time <limit>', "each job's time limit, such as 4h or 4:00:00 (default: the partition's)")
    .option(
      '--cpus <n>',
      'CPUs, and so slots, for each job (default: one, or one per GPU)',
      wholeNumber(limits.slotsPerAgent),
    )
    .option('--mem <size>', 'memory for each job, such as 16G')
    .option(
      '--sbatch <option>',
      'another option of sbatch, as in --sbatch=--qos=low; repeat it for several',
      repeated,
    )
    .option('--idle-exit <duration>', 'a job ends after this long with no shard', '2m')
    .option(
      '--scratch <dir>',
      "a disk of each node, for its agent's state and data (default: the job's TMPDIR)",
    )
    .option('--job-name <name>', 'to keep several of these commands apart (default: one for each pool)')
    .option('--invite <url>', "for the agents (default: one from this home's pool, or else the pool's URL)")
    .option('--dry-run', "print sbatch's command and script, and submit nothing")
    .action(async (operands, options) =>
      (await import('../commands/deploy-slurm.ts')).deploySlurm(
        ...(await splitOperands(deploy, operands)),
        options,
      ),
    );
}
