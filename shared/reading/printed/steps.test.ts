import { expect, it } from 'vitest';
import { StepTracker } from './steps.ts';

function positions(...lines) {
  const tracker = new StepTracker();
  return lines.map((line) => (tracker.read(line) ? tracker.latest : undefined));
}

it.each([
  ['step 250: train loss 1.9', { step: 250 }],
  ['iter=7', { step: 7 }],
  ['Step 1,000 of 4,000', { step: 1000, fraction: 0.25 }],
  ['Epoch [3/10]', { step: 3, fraction: 0.3 }],
  ['Epoch: [3][10/500]', { step: 3 }],
  ['epoch 11/10', { step: 11 }],
  ["{'loss': 1, 'epoch': 0.25}", { step: 0.25 }],
  ['{"epoch": 1, "step": 5, "train/global_step": 105}', { step: 105 }],
  ['step 1.5k/2M', { step: 1500, fraction: 0.00075 }],
  ['update 40 loss 0.5', { step: 40 }],
  ['step 5m', undefined],
  ['[0] loss: 0.5', undefined],
  ['Namespace(lr=0.1, steps=1000)', undefined],
  ['lr=0.1 max steps: 1000, warmup_steps=10, eval steps: 5, --steps 7', undefined],
  ['gen: 0.53, 1.2s/it 5', undefined],
  ['best epoch: 3, max_iter=5, ms/step: 12, time per step: 2, steps: 9', undefined],
])('places %j', (line, position) => {
  expect(positions(line)).toEqual([position]);
});

it('lets a count that may be a setting hold for later lines only once it has risen', () => {
  const tracker = new StepTracker();
  const latest = ['steps=10 loss=0.5', 'acc=1', 'steps=20', 'acc=1'].map((line) => {
    tracker.read(line);
    return tracker.latest?.step;
  });
  expect(latest).toEqual([10, undefined, 20, 20]);
});

it('keeps to the surest counter that a stream has', () => {
  expect(positions('step 100', 'episode 1 return=0.5', 'it 7 loss=0.5')).toEqual([
    { step: 100 },
    undefined,
    undefined,
  ]);
});

it('counts on when the steps start again in each epoch', () => {
  expect(
    positions('Epoch [1/2], Step [50/120]', 'Epoch [1/2], Step [100/120]', 'Epoch [2/2], Step [50/120]'),
  ).toEqual([
    { step: 50, fraction: 0.5 },
    { step: 100, fraction: 0.5 },
    { step: 170, fraction: 1 },
  ]);
});

it('leaves steps that run through the epochs as they are', () => {
  expect(positions('epoch 1 step 50', 'epoch 2 step 100')).toEqual([{ step: 50 }, { step: 100 }]);
});
