import { describe, expect, it } from 'vitest';
import { eventRecord, message, scalarRecord } from '../../../test/support/event-files.ts';
import { couldHoldMetrics } from './file-names.ts';
import { parserFor } from './formats.ts';
import { Damage, NotMetrics } from './parser.ts';

function readInPieces(file, bytes, size, isNamed) {
  const parser = parserFor(file, isNamed);
  const found = [];
  const add = (records) => {
    for (const { step, values, caveats } of records)
      found.push(caveats ? caveats.map(({ name, where }) => `${name}: ${where}`).join() : [step, values]);
  };
  try {
    for (let at = 0; at < bytes.length; at += size) add(parser.push(bytes.subarray(at, at + size)));
    add(parser.end());
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    found.push(error instanceof NotMetrics ? 'not metrics' : error.message);
  }
  return found;
}

/** Each record's step and values, and then any damage. */
function read(file, content, isNamed = false) {
  const bytes = Buffer.from(content);
  const found = readInPieces(file, bytes, bytes.length, isNamed);
  if (!/txt$/.test(file) && bytes.length < 10_000)
    expect(readInPieces(file, bytes, 3, isNamed)).toEqual(found);
  return found;
}

const none = undefined;

describe('tables', () => {
  it.each([
    [
      'sparse rows',
      'epoch,step,loss,val\r\n0,4,0.5,\r\n0,4,,0.25\r\n',
      [
        [4, { epoch: 0, step: 4, loss: 0.5 }],
        [4, { epoch: 0, step: 4, val: 0.25 }],
      ],
    ],
    [
      'padding and a mark',
      '\uFEFF   epoch,   metrics/mAP50(B)\n   1,   0.5\n',
      [[1, { epoch: 1, 'metrics/mAP50(B)': 0.5 }]],
    ],
    [
      'odd numbers',
      `a,b,c,d\nnan,-inf,"tensor(0.1, device='cuda:0')",NA\n`,
      [[none, { a: NaN, b: -Infinity, c: 0.1 }]],
    ],
    [
      'episodes',
      '#{"t_start": 1.5, "env_id": "A"}\nr,l,t\n9,10,0.1\n7,20,0.2\n',
      [
        [10, { r: 9, l: 10, t: 0.1 }],
        [30, { r: 7, l: 20, t: 0.2 }],
      ],
    ],
    [
      'timesteps',
      'time/iterations,time/total_timesteps\n1,64\n',
      [[64, { 'time/iterations': 1, 'time/total_timesteps': 64 }]],
    ],
    ['a long table', 'step\tname\tvalue\n1\tloss\t0.5\n', [[1, { step: 1, loss: 0.5 }]]],
    [
      'pairs',
      'loss,0.5\nacc,0.9\n',
      [
        [none, { loss: 0.5 }],
        [none, { acc: 0.9 }],
      ],
    ],
    [
      'splits',
      'epoch,split,loss\n1,train,2\n1,val,3\n',
      [
        [1, { epoch: 1, 'train loss': 2 }],
        [1, { epoch: 1, 'val loss': 3 }],
      ],
    ],
    [
      'decimal commas',
      'a;b\n0,5;64,128\n1,250;64,128\n',
      [
        [none, { a: 0.5 }],
        [none, { a: 1.25 }],
      ],
    ],
    [
      'a title and a second header',
      'My run\n\na,b\n1,2\nb,a\n3,4\n',
      [
        [none, { a: 1, b: 2 }],
        [none, { b: 3, a: 4 }],
      ],
    ],
    ['a cell of two lines', 'a,note\n1,"x\ny"\n', [[none, { a: 1 }]]],
    ['a shared name', 'a,a\n1,2\n', [[none, { 'a (column 1)': 1, 'a (column 2)': 2 }]]],
    [
      'no last line end',
      'a\n0.25\n0.75',
      [
        [none, { a: 0.25 }],
        [none, { a: 0.75 }],
      ],
    ],
  ])('reads %s', (_, text, records) => {
    expect(read('m.csv', text)).toEqual(records);
  });

  it('prefers a counter to a setting', () => {
    expect(read('m.csv', 'total_steps,epoch\n90,1\n90,2\n').map(([step]) => step)).toEqual([1, 2]);
  });

  const start = 'step,loss,val,lr,test\n1,3,4,1,\n2,2,3,1,\n';
  const alternating = 'step,loss,val\n1,3,\n2,,4\n3,2,\n4,,3\n5,1,\n';
  const everyThird = 'step,loss,val\n1,3,\n2,3,\n3,3,1\n4,2,\n5,2,\n6,2,1\n7,1,\n8,1,\n';

  it.each([
    [`${start}3,,,1,\n`, 'loss: line 4,val: line 4'],
    [`${start}3,1,NA,1,\n`, 'val: line 4'],
    [`${start}3,1,,1,9\n`, 'val: line 4'],
    [`${start}3,,1,1,\n4,,1,1,\n`, 'loss is blank from line 4 on'],
    [`${start}3,1,,1,\n4,1,1,1,\n5,1,1,1,\n6,1,,1,\n`, 'val: line 7'],
    [`${alternating}6,,\n`, 'val: line 7'],
    [`${everyThird}9,1,\n`, 'val: line 8'],
    ['epoch,split,acc\n1,train,1\n1,val,1\n2,train,1\n2,val,\n', 'val acc: line 5'],
    ['step,name,value\n1,a,1\n1,b,1\n2,a,\n2,b,1\n', 'a: line 4'],
    ['epoch,batch,loss\n1,1,3\n1,2,2\n1,3,\n1,4,\n', 'loss: line 5'],
  ])('doubts a column that goes blank where a number is due: %j', (text, said) => {
    expect(read('m.csv', text).at(-1)).toMatch(said);
  });

  it.each([
    `${start}2,,1,,\n`,
    `${start}3,,,,1\n4,,,,1\n`,
    alternating,
    everyThird,
    'epoch,step,lr,train,val,test\n,0,1,,,\n0,4,,,2,\n0,4,,3,,\n,5,1,,,\n1,9,,,1,\n1,9,,2,,\n2,10,,,,1\n',
  ])('does not doubt sparse rows or a final evaluation: %j', (text) => {
    expect(read('m.csv', text).at(-1)).toBeInstanceOf(Array);
  });

  it('counts on where steps restart in each epoch', () => {
    expect(read('m.csv', 'epoch,step\n1,5\n1,10\n2,5\n2,\n').map(([step]) => step)).toEqual([5, 10, 15, 15]);
  });

  it.each([
    ['2,0.1', 'line 3 is cut short'],
    ['2,0.', 'line 3 is cut short'],
    ['2,', 'line 3 is cut short'],
    ['2', 'line 3 is cut short'],
    ['2,1.2345e-0', 'line 3 is cut short'],
    ['2,0,12\n', 'line 3 has 3 cells for 2 columns'],
    ['2,0.12,0.5\n3,0.1\n', 'line 3 has 3 cells for 2 columns'],
    ['2,0.13.5\n', 'line 3 has "0.13.5" for loss, which is not clearly one number'],
    ['2,"1,234"\n', 'line 3 has "1,234" for loss, which is not clearly one number'],
    ['2,0.1\0\0\n', 'line 3 is not UTF-8 text'],
    ['2,"0.1', 'a quote is never closed'],
  ])('stops at %j', (end, reason) => {
    expect(read('m.csv', `step,loss\n1,0.4321\n${end}`)).toEqual([[1, { step: 1, loss: 0.4321 }], reason]);
  });
});

describe('JSON', () => {
  it.each([
    [
      'm.json',
      '{"a": NaN, "b": {"c": -Infinity}, "d": "a NaN", "e": null}',
      [[none, { a: NaN, 'b c': -Infinity }], 'e: it'],
    ],
    [
      'm.json',
      '[\n{"step": 1, "a": 2},\n{"step": 2, "a": NaN}\n]',
      [
        [1, { step: 1, a: 2 }],
        [2, { step: 2, a: NaN }],
      ],
    ],
    [
      'm.json',
      '{"loss": [3, 2], "per_class_acc": [1, 0], "best": 2}',
      [
        [0, { loss: 3 }],
        [1, { loss: 2 }],
        [none, { best: 2 }],
      ],
    ],
    ['m.json', '{"epoch": {"0": 5}, "a": {"0": 1}}', [[5, { epoch: 5, a: 1 }]]],
    [
      'm.json',
      '{"100": {"a": 1}, "200": {"a": 2}}',
      [
        [100, { a: 1 }],
        [200, { a: 2 }],
      ],
    ],
    ['m.json', '{"train": [{"step": 2, "a": 1}]}', [[2, { 'train step': 2, 'train a': 1 }]]],
    [
      'trainer_state.json',
      '{"global_step": 2, "max_steps": 9, "log_history": [{"step": 2, "a": 1}]}',
      [[2, { step: 2, a: 1 }]],
    ],
    [
      'm.json',
      '{"a": 1}\n{\n "a": 2\n}{"a": 3}',
      [
        [none, { a: 1 }],
        [none, { a: 2 }],
        [none, { a: 3 }],
      ],
    ],
    [
      'm.jsonl',
      '{"iter": 1, "a": [1, 2]}\n{"iter": 2}',
      [
        [1, { iter: 1 }],
        [2, { iter: 2 }],
      ],
    ],
    [
      'log.txt',
      '{"a": 1}\nSaved.\n{"a": 2}\n',
      [
        [none, { a: 1 }],
        [none, { a: 2 }],
      ],
    ],
  ])('reads %s: %j', (file, text, records) => {
    expect(read(file, text)).toEqual(records);
  });

  it.each([
    ['m.jsonl', '{"a": 1}\n{"a": 2, "b": 0.1', 'it is cut short'],
    ['m.jsonl', '{"a": 1}\n{"a": 0.{"a": 2}\n{"a": 3}\n', 'line 2 is not valid JSON'],
    ['m.json', '{"a": 1, "b": 0.1', 'it is cut short'],
    ['m.json', '{"a": 1, "layers": [8, "relu"], "b": 0.1\n', 'it is cut short'],
    ['m.json', '{"a": 1, "b": 0,12}', 'line 1 is not valid JSON'],
    ['m.json', '{"a": 1, "b": 0.1x2}', 'line 1 is not valid JSON'],
    ['m.json', '[{"a": 1}, {"a": 2, "st', 'it is cut short'],
    ['m.json', '[{"a": 1}, {"a', 'it is cut short'],
  ])('gives the values before the damage in %s: %j', (file, text, reason) => {
    expect(read(file, text)).toEqual([[none, { a: 1 }], reason]);
  });

  it.each([
    [
      'm.jsonl',
      '{"step": 1, "a": 2}\n{"step": 2, "b": 2}\n{"step": 3, "a": null}\n{"step": 4, "b": 1}',
      'a: line 3',
    ],
    ['m.jsonl', '{"step": 1, "a": 2}\n{"step": 1, "a": null, "b": 1}', 'a: line 2'],
    ['m.json', '{"acc": [3, 2, null, null], "epoch": [1, 2, 3, 4]}', 'acc: item 3'],
    ['m.jsonl', '{"a": null, "b": null}\n{"a": 2, "b": null}', [none, { a: 2 }]],
  ])('doubts a name that ends in null, and no other, in %s: %j', (file, text, last) => {
    expect(read(file, text).at(-1)).toEqual(last);
  });

  it('never gives a number that the whole document lacks, wherever it is cut', () => {
    const log_history = [
      { loss: 0.125, step: 10 },
      { loss: 2.5e-7, step: 20 },
    ];
    const text = JSON.stringify({ epoch: 2.25, global_step: 20, log_history, max_steps: 20 }, null, 1);
    const whole = read('trainer_state.json', text);
    for (let length = 0; length < text.length; length++) {
      const found = read('trainer_state.json', text.slice(0, length));
      expect(found.pop()).toMatch(/^it is (cut short|empty)$/);
      expect(found).toEqual(whole.slice(0, found.length));
    }
  });
});

it('passes over what is not metrics, unless a pattern names it', () => {
  const vocabulary = JSON.stringify(
    Object.fromEntries(Array.from({ length: 2000 }, (_, id) => [`w${id}`, id])),
  );
  for (const [file, text] of [
    ['a.json', vocabulary],
    ['a.csv', 'id,y_pred\n1,0.5\n'],
    ['a.txt', 'Hello\n'],
    ['a.csv', '1,2\n'],
  ])
    expect(read(file, text)).toEqual(['not metrics']);
  expect(read('a.csv', 'id,y_pred\n1,0.5\n', true)).toHaveLength(1);
  expect(read('progress.txt', 'Epoch\tRet\n1\t5\n', true)).toEqual([[1, { Epoch: 1, Ret: 5 }]]);
  const metrics = [
    'o/predict_results.json',
    'config/log.csv',
    'results_tokenizer.json',
    'o/predictions_metrics.json',
    'o/events.out.tfevents.1.h',
  ];
  const others = [
    'o/generation_config.json',
    'o/tokenizer.json',
    'o/hparams.json',
    'o/test_predictions.csv',
    'o/m.pt',
  ];
  expect([...metrics, ...others].filter(couldHoldMetrics)).toEqual(metrics);
});

describe('TensorBoard events', () => {
  const tensor = (type, ...fields) => [[8, 'Bytes', message([1, 'Varint', type], ...fields)]];
  const content = (array) => [4, 'Bytes', new Uint8Array(array.buffer)];
  const plugin = (name) => [9, 'Bytes', message([1, 'Bytes', message([1, 'String', name])])];

  it.each([
    [[[2, 'Float', 0]], 0],
    [tensor(1, [5, 'PackedFloat', [0.1]]), Math.fround(0.1)],
    [tensor(1, [5, 'Float', 0.5]), 0.5],
    [[...tensor(1, content(Float32Array.of(NaN))), plugin('scalars')], NaN],
    [tensor(2, [6, 'PackedDouble', [0.1]]), 0.1],
    [tensor(2, content(Float64Array.of(0.1))), 0.1],
    [tensor(19, [13, 'PackedVarint', [0xbe00]]), -1.5],
    [tensor(19, content(Uint16Array.of(0x3e00))), 1.5],
    [tensor(14, [13, 'PackedVarint', [0xbfc0]]), -1.5],
    [tensor(3, [7, 'PackedVarint', [-7]]), -7],
    [tensor(9, content(BigInt64Array.of(-7n))), -7],
  ])('reads scalar form %#', (fields, value) => {
    expect(read('tfevents', eventRecord('a/b', 2 ** 33, fields))).toEqual([[2 ** 33, { 'a/b': value }]]);
  });

  it('skips all that is no scalar', () => {
    const pair = [2, 'Bytes', message([2, 'Bytes', message([1, 'Varint', 2])])];
    const events = [
      eventRecord('video', 1, [[4, 'Bytes', Buffer.alloc(17 * 2 ** 20)]]),
      eventRecord('pair', 1, tensor(1, pair, [5, 'PackedFloat', [1, 2]])),
      eventRecord('text', 1, tensor(7, [8, 'String', 'x'])),
      eventRecord('_hparams_/experiment', 1, [...tensor(1), plugin('hparams')]),
      scalarRecord('hp_metric', 0, -1),
      scalarRecord('hp_metric', 3, 2),
    ];
    expect(read('tfevents', Buffer.concat(events))).toEqual([[3, { hp_metric: 2 }]]);
  });

  it('stops at any byte that is changed or missing', () => {
    const [first, second] = [scalarRecord('a', 1, 1), scalarRecord('a', 2, 2)];
    const after = (bytes) => read('tfevents', Buffer.concat([first, bytes]));
    const place = `the record at byte ${first.length}`;
    for (let at = 1; at < second.length; at++) {
      expect(after(second.subarray(0, at))).toEqual([[1, { a: 1 }], `${place} is cut short`]);
      expect(after(second.with(at, second[at] ^ 4))).toEqual([[1, { a: 1 }], `${place} fails its checksum`]);
    }
  });
});
