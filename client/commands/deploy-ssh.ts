import { existsSync } from 'node:fs';
import { hostProgram } from '#deploy/ssh/connection';
import { type HostReport, onEachHost, startStep, statusStep, stopStep } from '#deploy/ssh/fleet';
import { checkHosts } from '#deploy/ssh/hosts';
import { poolIdOf } from '#shared/model/ids';
import { InputError, InterruptedError, OperationError } from '#shared/util/errors';
import { count, jsonText, printable } from '#shared/util/text';
import { inviteSource } from '../pool/agent-invites.ts';
import { findPool } from '../pool/find-pool.ts';
import { columns, paragraphs, screenOf } from '../terminal/layout.ts';
import type { Passed } from './agent-flags.ts';
import { readLending } from './lending.ts';
import { note } from './output.ts';
import { onEndSignal } from './signals.ts';

interface SshFlags {
  status?: boolean;
  stop?: boolean;
  json?: boolean;
  sshConfig?: string;
  node?: string;
  invite?: string;
}

function checkFlags(hosts: string[], passed: Passed, { status, stop, sshConfig, node }: SshFlags): void {
  if ((status || stop) && passed.words.length > 0)
    throw new InputError('--status and --stop start no agent. Leave out "--" and the flags after it.');
  if (passed.flags.name !== undefined && hosts.length > 1)
    throw new InputError(
      '--name would give several agents one name. Leave it out, and each is named after its host.',
    );
  if (sshConfig !== undefined && sshConfig !== 'none' && !existsSync(sshConfig))
    throw new InputError(`There is no ssh config at ${sshConfig}. Check the path.`);
  if (node !== undefined && !/^[^\p{Cc}-]\P{Cc}*$/u.test(node))
    throw new InputError("--node needs the path of Node's program on the hosts, such as /opt/node/bin/node.");
}

function render(reports: HostReport[]): string {
  const rows = reports.map(({ host, state, build, pid, folder }) => [
    host,
    state,
    build ?? '',
    String(pid ?? ''),
    folder ?? '',
  ]);
  const details = reports.flatMap(({ host, problem, log, pid }) => {
    if (!problem && !log) return [];
    const sentences = [
      problem,
      problem && pid !== null && 'An agent still runs there.',
      log && `Its log ends:\n${log}`,
    ];
    return [printable(`${host}: ${sentences.filter(Boolean).join(' ')}`).split('\n')];
  });
  return paragraphs([
    columns(screenOf(process.stdout), ['host', 'agent', 'build', 'pid', 'folder'], rows),
    ...details,
  ]);
}

export async function deploySsh(named: string[], passed: Passed, flags: SshFlags): Promise<void> {
  const hosts = checkHosts(named);
  checkFlags(hosts, passed, flags);
  const pool = findPool(flags.invite);
  const inviteFor =
    flags.status || flags.stop ? undefined : await inviteSource(pool, flags.invite !== undefined);
  const interrupt = new AbortController();
  const { sshConfig, node } = flags;
  const route = {
    poolId: poolIdOf(pool.token),
    program: await hostProgram(),
    sshConfig,
    node,
    signal: interrupt.signal,
  };
  const step = inviteFor
    ? startStep(route, {
        inviteFor,
        flags: passed.words,
        keepsFlags: !passed.isGiven,
        graceMs: readLending(passed.flags).graceMs,
        onStep: (host, doing) => note(`${host}: ${doing}`),
      })
    : (flags.stop ? stopStep : statusStep)(route);

  const stopListening = onEndSignal(() => interrupt.abort());
  const reports = await onEachHost(hosts, step).finally(stopListening);
  if (interrupt.signal.aborted)
    throw new InterruptedError('Interrupted. See where each host stands with --status, or run this again.');
  process.stdout.write(flags.json ? jsonText({ hosts: reports }) : render(reports));
  const failed = reports.filter(({ state }) => state === 'failed').map(({ host }) => host);
  if (failed.length > 0)
    throw new OperationError(
      `Failed on ${failed.length} of ${count(hosts.length, 'host')}: ${failed.join(', ')}.`,
    );
}
