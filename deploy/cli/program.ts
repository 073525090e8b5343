// Every command and flag. A command's own file loads only when it is used, which keeps --help quick.

import { type Command, Option } from 'commander';
import { invitedRoles, steerings } from '#shared/api';
import { backendNames } from '#shared/backends';
import { DEFAULT_PORT } from '#shared/invite';
import { limits, timing } from '#shared/limits';
import { VERSION } from '#shared/node/installation';
import { formatBytes } from '#shared/text';
import { PairgridCommand, repeated, wholeNumber } from './usage.ts';

const withJson = (command: Command): Command => command.option('--json', 'print one JSON document on stdout');

const withPool = (command: Command): Command =>
  command.option('--url <invite>', "the pool (default: PAIRGRID_URL, or this home's coordinator)");

const withResults = (command: Command): Command =>
  withJson(command).option('--out <dir>', 'where the report files go (default: pairgrid-results/<name>)');

const withStudy = (command: Command): Command =>
  withResults(command)
    .argument('<study>', 'a YAML or JSON study file, a TypeScript track file, or a built-in track')
    .option('--set <key=value>', 'override a key, such as seeds=12 or grid.epochs=2', repeated)
    .option('--fresh', 'run every shard again, even those with a result')
    .option('--dry-run', 'print the shard count and the first command, and run nothing');

const PYTHON = [
  '--python <path>',
  'an interpreter or environment (default: the active one, or python3)',
] as const;

const GPUS = [
  '--gpus <list>',
  "which to use: nvidia-smi's numbers or UUIDs, webgpu, or none (default: all that are visible)",
] as const;

const withLending = (command: Command, nice: number): Command =>
  command
    .option(...PYTHON)
    .addOption(
      new Option('--backend <name>', 'what trains TypeScript tracks')
        .choices(['auto', ...backendNames])
        .default('auto'),
    )
    .option(...GPUS)
    .option(
      '--slots-per-gpu <n>',
      'shards that may share a GPU (default: as many as their gpu_memory allows, or else one)',
      wholeNumber(limits.slotsPerAgent),
    )
    .option('--dedicated', 'nobody else uses these GPUs, so never give one up')
    .option('--label <name>', "for a study's resources.labels; repeat it for several", repeated)
    .option(
      '--grace <duration>',
      `how long a stopped shard has to save its checkpoint (default: ${timing.graceMs / 1000}s)`,
    )
    .option(
      '--cache-size <size>',
      `the most disk for snapshots and data (default: ${formatBytes(limits.cacheBytes)})`,
    )
    .option('--nice <n>', 'lower the priority of shards, from 0 to 19', wholeNumber(19, 0), nice);

const STEERING_HELP = {
  pause: "start no more of a study's shards; those running finish",
  resume: 'carry on with a paused study',
  cancel: 'end a study and its running shards; finished ones are kept',
  retry: 'run what a failed or cancelled study is missing',
};

export function buildProgram(): Command {
  const program = new PairgridCommand('pairgrid')
    .description(
      'Is your idea really better than a tuned baseline? Tunes both, pairs their seeds, and gives a verdict.',
    )
    .version(VERSION)
    .showSuggestionAfterError(false)
    .exitOverride()
    .addHelpText(
      'after',
      '\nTo start:\n  pairgrid run bloch_gauge_pde   a reference study\n  pairgrid init train.py         a study of your own script',
    );

  withLending(withStudy(program.command('run').description('run a whole study on this machine')), 0)
    .option('--agents <n>', 'agent processes to start', wholeNumber(64), 1)
    .option(
      '--slots <n>',
      'shards that each agent runs at once (default: one per core in all)',
      wholeNumber(limits.slotsPerAgent),
    )
    .action(async (study, options) => (await import('./run.ts')).run(study, options));

  withJson(program.command('tracks').description('list the built-in tracks')).action(async (options) =>
    (await import('./tracks.ts')).tracks(options),
  );

  withResults(program.command('compare').description('give the verdict on results that already exist'))
    .argument('<file>', 'a CSV, TSV, JSON Lines or JSON file of runs, or a report')
    .option('--baseline <name>', 'the system to compare against')
    .option('--idea <name>', 'the system to judge; repeat it for several', repeated)
    .option('--metric <name>', 'the column to compare; with a column per system, what the numbers are')
    .addOption(new Option('--goal <goal>', 'which way is better').choices(['minimize', 'maximize']))
    .option('--system-column <name>', "the column that names each row's system")
    .option('--seed-column <name>', 'the column that pairs the runs')
    .option('--margin <amount>', 'a smaller difference is equivalence: 1% of the baseline, or absolute')
    .addOption(new Option('--decimal <mark>', 'settles numbers such as 1,234').choices(['point', 'comma']))
    .action(async (file, options) => (await import('./compare.ts')).compare(file, options));

  program
    .command('coordinator')
    .description('serve a pool')
    .option(
      '--listen <host:port>',
      'where to listen; anywhere but loopback uses TLS',
      `127.0.0.1:${DEFAULT_PORT}`,
    )
    .option('--advertise <host[:port]>', "the address to put in invites (default: this machine's)")
    .option(
      '--public-url <url>',
      'in place of --advertise: an https:// address with a trusted certificate, such as a reverse proxy',
    )
    .option('--cert <file>', 'your own PEM certificate, in place of a self-made one')
    .option('--key <file>', 'its private key')
    .option('--lease <duration>', 'how long a silent agent keeps its shards', `${timing.leaseMs / 1000}s`)
    .action(async (options) => (await import('./coordinator.ts')).coordinator(options));

  withJson(program.command('invite').description("print a URL that lets its holder into this home's pool"))
    .addOption(new Option('--role <role>', 'what the holder may do').choices(invitedRoles).default('agent'))
    .option('--name <name>', 'whom it is for, as "tokens" lists it')
    .action(async (options) => (await import('./tokens.ts')).invite(options));

  withJson(program.command('tokens').description("list the invites of this home's pool")).action(
    async (options) => (await import('./tokens.ts')).tokens(options),
  );

  withJson(program.command('revoke').description('end an invite at once, and cancel its studies'))
    .argument('<id>', 'its id or name, as "tokens" lists them')
    .option('--strike', "also take its agents' results out of the cache")
    .action(async (id, options) => (await import('./tokens.ts')).revoke(id, options));

  withJson(
    program.command('backup').description("copy this home's pool, even while it runs, into one private file"),
  )
    .argument('<file>')
    .option('--force', 'replace the file if it exists')
    .action(async (file, options) => (await import('./backup.ts')).backup(file, options));

  withJson(program.command('restore').description('put a backup into this home'))
    .argument('<file>')
    .action(async (file, options) => (await import('./backup.ts')).restore(file, options));

  const agent = withLending(program.command('agent').description('lend this machine to a pool'), 10)
    .argument('[url]', "an invite (default: PAIRGRID_URL, or this home's coordinator)")
    .addOption(new Option('--url <invite>').hideHelp())
    .option('--slots <n>', 'shards to run at once (default: one per core)', wholeNumber(limits.slotsPerAgent))
    .option('--name <name>', 'how the pool lists this agent (default: the host name)')
    .option('--hours <times>', 'work only then, such as 19:00-07:00 or "mon-fri 19-7, sat-sun"')
    .option('--on-battery', 'work on battery too')
    .option('--builtin-only', "run none of the members' own code")
    .action(async (url, options) => {
      // An agent mostly waits, on someone else's machine. Its runners are other processes, and stay fast.
      (await import('node:v8')).setFlagsFromString('--optimize-for-size --semi-space-growth-factor=1');
      return (await import('./agent.ts')).agent(url ?? options.url, options);
    });

  agent
    .command('pause')
    .description("make this machine's agents give their shards back, and take no more")
    .option('--for <duration>', 'resume after this long, such as 2h')
    .action(async (options) => (await import('./agent-pause.ts')).pause(options));

  agent
    .command('resume')
    .description('end that pause')
    .action(async () => (await import('./agent-pause.ts')).resume());

  withPool(
    withJson(
      program.command('doctor').description("check this machine's devices, backends, Python and link"),
    ),
  )
    .option(...PYTHON)
    .option(...GPUS)
    .option('--train', 'also train on each kind of GPU, and check the results and the pinning')
    .action(async (options) => (await import('./doctor.ts')).doctor(options));

  withJson(program.command('setup').description('install a GPU backend into this home, and test it'))
    .addArgument(
      program
        .createArgument('<backend>', 'tensorflow for NVIDIA cards; webgpu for Apple, AMD and Intel')
        .choices(['tensorflow', 'webgpu']),
    )
    .option('--libtensorflow <dir>', 'build against this conda prefix or unpacked release, and download none')
    .action(async (backend, options) => (await import('./setup.ts')).setup(backend, options));

  withPool(withStudy(program.command('submit').description('send a study to the pool and print its id')))
    .option('--wait', 'follow it to its report')
    .option(
      '--priority <n>',
      'a higher one is served first (default: 0)',
      wholeNumber(limits.priority, -limits.priority),
    )
    .action(async (study, options) => (await import('./submit.ts')).submit(study, options));

  withPool(
    withResults(program.command('report').description('print and save the report of a study in the pool')),
  )
    .argument('<id>', 'the id that submit printed')
    .option('--wait', 'follow the study until it ends')
    .action(async (id, options) => (await import('./report.ts')).report(id, options));

  withPool(withJson(program.command('status').description("list the pool's agents and studies"))).action(
    async (options) => (await import('./status.ts')).status(options),
  );

  withJson(program.command('init').description('write a starter study for a script'))
    .argument('[script]', 'a training script or a TypeScript track (default: the one in this folder)')
    .option('--out <file>', 'the study file to write (default: study.yaml beside the script)')
    .option('--force', 'replace the file if it exists')
    .action(async (script, options) => (await import('./init.ts')).init(script, options));

  withPool(
    withJson(
      program.command('why').description("show the history of a study's shards, or what they wait for"),
    ),
  )
    .argument('<id>', 'the id that submit printed')
    .option('--system <name>', "only this system's")
    .option('--seed <n>', "only this seed's", wholeNumber(2 ** 32 - 1, 0))
    .option('--config <key=value>', 'only those with this setting', repeated)
    .action(async (id, options) => (await import('./why.ts')).why(id, options));

  for (const steering of steerings) {
    withPool(withJson(program.command(steering).description(STEERING_HELP[steering])))
      .argument('<id>', 'the id that submit printed')
      .action(async (id, options) => (await import('./steer.ts')).steer(steering, id, options));
  }

  return program;
}
