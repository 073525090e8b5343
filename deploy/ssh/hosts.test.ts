import { expect, it } from 'vitest';
import { agentNameOf, checkHosts } from './hosts.ts';

it('takes each host once, and names its agent without the account', () => {
  const hosts = checkHosts(['gpu1', 'user@lab.example@gpu-2', 'ssh://user@gpu3:22', '::1', 'gpu1']);
  expect(hosts.map(agentNameOf)).toEqual(['gpu1', 'gpu-2', 'gpu3:22', '::1']);
});

it.each(['', '-oProxyCommand=true', 'user@-x', '-l@gpu1', 'a b', '$(true)', '`true`@gpu1', 'gpu1\n', '%h'])(
  'refuses %j',
  (host) => {
    expect(() => checkHosts([host])).toThrow('is not a host name');
  },
);

it('does not repeat the token of an invite that was given as a host', () => {
  expect(() => checkHosts(['ws://pool_secret@127.0.0.1:1'])).toThrow('"ws://…" is not');
});
