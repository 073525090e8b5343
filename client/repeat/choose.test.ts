import { expect, it } from 'vitest';
import { CODE, makeStudy, system } from '../../test/support/studies.ts';
import { chooseShard } from './choose.ts';

const configs = [
  { lr: '0.001' },
  { lr: '0.001', wd: '0' },
  { lr: '0.001', wd: '0.0' },
  { lr: '0.1', act: '""' },
];
const study = makeStudy({ systems: [system('baseline'), { name: 'idea', code: CODE, configs }] });
const chosen = (...settings) => chooseShard(study, { system: 'idea', seed: 99, settings }).config;

it('finds each config by its swept settings, even one that another extends', () => {
  expect([
    chosen('lr=0.001'),
    chosen('lr=0.001', 'wd=0'),
    chosen('lr=0.001', 'wd=0.0'),
    chosen('lr=1e-1', 'act='),
  ]).toEqual(configs);
});

it('says what to type where the flags name no one shard', () => {
  expect(() => chosen()).toThrow(/4 configs of idea match[\s\S]*--config=lr=0.001 --config=wd=0.0/);
  expect(() => chosen('lr=7')).toThrow('No config of idea has lr=7');
  expect(() => chooseShard(study, { system: 'ida', seed: 0, settings: [] })).toThrow('Did you mean "idea"?');
  expect(() => chooseShard(study, { system: 'idea', settings: [] })).toThrow('--seed 0');
});
