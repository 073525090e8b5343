// Host names, ssh's command line, and what its failures mean.

import { timing } from '#shared/model/limits';
import { InputError } from '#shared/util/errors';
import { clip } from '#shared/util/text';
import { LEAST_NODE, REMOTE_COMMAND } from './scripts.ts';

/** Strict, because ssh puts both names into a ProxyCommand, which a shell reads. */
const HOST = /^(?:ssh:\/\/)?(?:\w[\w.+@-]*@)?([\w:][\w.:+-]*)$/;

export function checkHosts(hosts: readonly string[]): string[] {
  if (hosts.length === 0) throw new InputError('Name at least one host, before any "--".');
  for (const host of hosts) {
    if (!HOST.test(host) || host.length > 150)
      throw new InputError(
        `"${clip(host.replace(/^(wss?:\/\/).*/s, '$1…'), 80)}" is not a host name. Give one such as gpu1, user@gpu1 or ssh://gpu1:2222, and put other settings in your ssh config.`,
      );
  }
  return [...new Set(hosts)];
}

export const agentNameOf = (host: string): string => HOST.exec(host)?.[1] ?? host;

/** These come before the user's config, in which they would prompt, run something else or lend the user's keys. */
const SETTINGS = [
  'BatchMode=yes',
  `ConnectTimeout=${timing.sshMs.connect / 1000}`,
  'ServerAliveInterval=15',
  'RemoteCommand=none',
  'ClearAllForwardings=yes',
  'ForwardAgent=no',
  'ForwardX11=no',
];

export const sshWords = (host: string, config: string | undefined): string[] => [
  ...(config === undefined ? [] : ['-F', config]),
  '-T',
  ...SETTINGS.flatMap((setting) => ['-o', setting]),
  '--',
  host,
  REMOTE_COMMAND,
];

export function lastWords(stderr: string): string {
  const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim());
  return clip(lines.slice(-3).join(' ').replace(/\.$/, ''), 600) || 'no message';
}

export function whyNoLogin(host: string, stderr: string): string {
  const said = `ssh failed (${lastWords(stderr)}).`;
  if (stderr.includes('Host key verification failed'))
    return `${said} Run "ssh ${host}" once, and check its key.`;
  if (stderr.includes('Permission denied'))
    return `${said} Nothing is asked here, so load a key with ssh-add, install one with "ssh-copy-id ${host}", or keep a ControlMaster connection open.`;
  return `${said} Check that "ssh ${host}" works.`;
}

export function whyNoNode(stdout: string, chosen: string | undefined): string {
  const unusable = [...stdout.matchAll(/^unusable: (.*)$/gm)].map(([, node]) => node);
  return [
    `It has no Node ${LEAST_NODE.major}.${LEAST_NODE.minor} or later${chosen === undefined ? '' : ` at ${chosen}`}`,
    unusable.length > 0 ? `, only ${unusable.join(', ')}` : '',
    '. Install one there, without root, by "nvm install 22" or "conda create -n node -c conda-forge nodejs", or unpack one from https://nodejs.org/en/download and name it with --node.',
  ].join('');
}
