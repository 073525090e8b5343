import { expect, it } from 'vitest';
import { formatInvite, parseAddress, parseInvite } from './invite.ts';

it.each([
  { host: '127.0.0.1', port: 7420, token: 'abc' },
  { host: 'gpu-1.example', port: 1, token: 'abc', tls: true, fingerprint: 'f'.repeat(64) },
  { host: 'lab.example', port: 443, token: 'abc', tls: true, path: '/a/pairgrid' },
  { host: '::1', port: 9, token: 'abc' },
])('reads back an invite to $host', (invite) => {
  expect(parseInvite(` ${formatInvite(invite)}\n`)).toEqual(invite);
});

it('refuses a plain link off loopback', () => {
  expect(() => parseInvite('ws://abc@gpu.example:7420')).toThrow('unencrypted');
});

it('never repeats a token in an error', () => {
  expect(() => parseInvite('wss://secret:cutshort@gpu.example:1')).toThrow(
    /^(?!.*secret)That is not an invite/,
  );
});

it.each(['7420', 'host:99999', 'a b:1', ':80', ''])('refuses the address "%s"', (text) => {
  expect(() => parseAddress(text, '--listen')).toThrow('--listen needs HOST:PORT');
});
