import { expect, it } from 'vitest';
import * as z from 'zod';
import { limits } from '../model/limits.ts';
import { decodeFrame, encode, encodeFrames } from './codec.ts';
import { agentMessageSchema } from './protocol.ts';

it('carries every bit of a metric, NaN and the infinities included', () => {
  const message = {
    type: 'progress',
    attemptId: 'a-1',
    step: 2 ** 40,
    metrics: { a: Number.NaN, b: -Infinity, c: 0.1 + 0.2 },
  };
  const [frame] = encodeFrames([message, { type: 'draining' }]);
  expect(decodeFrame(frame, agentMessageSchema)).toEqual([message, { type: 'draining' }]);
});

it('splits a long list into frames under the limit', () => {
  const messages = ['a', 'b', 'c'].map((letter) => letter.repeat(limits.frameBytes * 0.4));
  const frames = encodeFrames(messages);
  expect(frames.map((frame) => frame.length <= limits.frameBytes)).toEqual([true, true]);
  expect(frames.flatMap((frame) => decodeFrame(frame, z.string())).map((text) => text[0])).toEqual([
    'a',
    'b',
    'c',
  ]);
});

it.each([
  ['an unknown type', encode({ type: 'shutdown' })],
  ['a wrong field', encode({ type: 'heartbeat', holding: 3 })],
  ['a cut-off value', encode({ type: 'draining' }).subarray(0, 8)],
  ['a vast array header', Buffer.from([0xdd, 0xff, 0xff, 0xff, 0xff])],
])('refuses %s', (_, frame) => {
  expect(() => decodeFrame(frame, agentMessageSchema)).toThrow();
});
