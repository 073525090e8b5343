// Runs the programs that an install needs.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { MiB, timing } from '#shared/model/limits';
import { codeOf, messageOf, OperationError } from '#shared/util/errors';
import { clip } from '#shared/util/text';

export interface ToolCall {
  cwd: string;
  signal: AbortSignal;
  /** Completes "Could not …". */
  purpose: string;
  /** What to do if it runs and fails. */
  fix: string;
  /** What to do if there is no such program. */
  install: string;
  shell?: boolean;
}

/** Returns what it prints. */
export async function runTool(program: string, args: string[], call: ToolCall): Promise<string> {
  const { cwd, signal, shell, purpose } = call;
  try {
    const options = { cwd, signal, shell, timeout: timing.setupMs, maxBuffer: 16 * MiB, windowsHide: true };
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (error) {
    signal.throwIfAborted();
    if (codeOf(error) === 'ENOENT')
      throw new OperationError(`Could not ${purpose}: there is no "${program}" on the PATH. ${call.install}`);
    const printed = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
    throw new OperationError(
      `Could not ${purpose}:\n${clip(printed, 1500).replace(/^/gm, '  ')}\n${call.fix}`,
    );
  }
}

/** `archive` is relative to `cwd`, because GNU tar takes a Windows drive letter for a host. */
export const unpack = (
  archive: string,
  cwd: string,
  signal: AbortSignal,
  ...flags: string[]
): Promise<string> =>
  runTool('tar', ['-xzf', archive, '--no-same-owner', ...flags], {
    cwd,
    signal,
    purpose: `unpack ${archive} in ${cwd}`,
    fix: 'Check that the disk has room, and run this again.',
    install: 'Install tar.',
  });
