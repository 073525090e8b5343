import { expect, test, vi } from 'vitest';
import { loadWasm } from './wasm.ts';

test('starts the wasm backend once, on one thread, silently and with no crash handlers', async () => {
  const printers = ['log', 'info', 'warn', 'error'].map((name) => vi.spyOn(console, name));
  const handlers = () =>
    ['uncaughtException', 'unhandledRejection'].map((name) => process.listenerCount(name));
  const before = handlers();

  const [tf, again] = await Promise.all([loadWasm(), loadWasm()]);

  expect(tf.add([1, 2], [3, 4]).arraySync()).toEqual([4, 6]);
  expect(again).toBe(tf);
  expect(tf.getBackend()).toBe('wasm');
  expect(tf.backend().wasm.tfjs.getThreadsCount()).toBe(1);
  expect(handlers()).toEqual(before);
  for (const printer of printers) expect(printer).not.toHaveBeenCalled();
});
