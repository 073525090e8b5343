import { describe, expect, it } from 'vitest';
import { limits, timing } from '#shared/model/limits';
import { addPiece, noPieces } from '#shared/wire/swarm';
import { Tracker } from './tracker.ts';

function swarmOf(members, pieces = 10) {
  const tracker = new Tracker();
  for (const [id, { host = '10.0.0.1', served = [], isLocal = false }] of Object.entries(members))
    tracker.onStock(id, { unpacked: [], served, server: host ? { host } : undefined }, isLocal, 0);
  const ask = (id, { has = [], fetching = [], shuns = [], atMs = 0 } = {}) => {
    const have = noPieces(pieces);
    for (const piece of has) addPiece(have, piece);
    const sources = tracker.onWant(id, { blob: 'blob', pieces, have, fetching, shuns }, atMs);
    return sources.map(({ piece, holder }) => `${piece}${holder?.id ?? ''}`).join(' ');
  };
  return { tracker, ask };
}

const HOLDER = { served: ['blob'] };

it('sends each piece once, and has the agents fetch the rest from each other', () => {
  const { ask } = swarmOf({ a: {}, b: {} });
  expect(ask('a')).toBe('0 1 2 3');
  expect(ask('b')).toBe('4 5');
  expect(ask('a', { has: [0, 1, 2, 3] })).toBe('6 7');
  expect(ask('b', { has: [4, 5] })).toBe('8 9 0a 1a');
});

it('spreads an agent over several holders, and no holder over too many', () => {
  const { ask } = swarmOf({ a: HOLDER, b: HOLDER, c: {}, d: {}, e: {}, f: {} });
  expect(ask('c')).toBe('0a 1b 2a 3b');
  const all = ['d', 'e', 'f'].map((id) => ask(id)).join(' ');
  expect(all.match(/\da/g)).toHaveLength(limits.piecesServedAtOnce - 2);
  expect(all).not.toMatch(/\d( |$)/);
});

describe('falls back on the coordinator', () => {
  it.each([
    ['for one who shuns the holder', { a: HOLDER, b: {} }, { shuns: ['a'] }],
    ['for one who has given up on peers', { a: HOLDER, b: {} }, { shuns: 'all' }],
    ['where the holder does not serve', { a: { ...HOLDER, host: null }, b: {} }, {}],
    [
      "where the holder is on the coordinator's loopback, and the asker is not",
      { a: { ...HOLDER, host: '127.0.0.1' }, b: {} },
      {},
    ],
  ])('%s', (_, members, want) => expect(swarmOf(members).ask('b', want)).toBe('0 1 2 3'));

  it('once the holder has gone', () => {
    const { tracker, ask } = swarmOf({ a: HOLDER, b: {} });
    tracker.onGone('a');
    expect(ask('b')).toBe('0 1 2 3');
  });

  it.each([2, 8])(
    'for pieces that a slow peer has been getting too long, which is longer when %i share the link',
    (count) => {
      const ids = [...'abcdefgh'].slice(0, count);
      const { ask } = swarmOf(Object.fromEntries(ids.map((id) => [id, {}])), 2);
      const dueAtMs = count * timing.swarm.grantMs;
      ask('a');
      for (let atMs = 0; atMs < dueAtMs; atMs += 1000) {
        ask('a', { fetching: [{ piece: 0 }, { piece: 1 }], atMs });
        for (const id of ids.slice(1)) expect(ask(id, { atMs })).toBe('');
      }
      expect(ask('b', { atMs: dueAtMs })).toBe('0 1');
    },
  );
});

it('lets those who will pass a piece on get it first', () => {
  const { ask } = swarmOf({ a: {}, b: { host: null } });
  ask('a');
  expect(ask('b')).toBe('');
});
