import { describe, expect, it } from 'vitest';
import { timing } from '#shared/model/limits';
import { assignments, Bench } from '../../test/support/bench.ts';
import { environmentOf, makeStudy, scriptCode, system } from '../../test/support/studies.ts';
import { Queries } from '../dispatch/queries.ts';

/** A pool whose agents answer at once. `has` gives, by agent, what it finds for a code. */
class Lab extends Bench {
  has = {};

  arrive(name, finding, terms = {}) {
    this.has[name] = finding;
    return this.join(name, { deviceClasses: { command: 'cpu' }, environments: true, ...terms });
  }

  findingOf(agent, code) {
    const found = typeof this.has[agent] === 'function' ? this.has[agent](code) : this.has[agent];
    return found?.id ? { environment: found } : found;
  }

  settle() {
    return super.settle().flatMap((message) => {
      const { type, to, question, codes } = message;
      if (type !== 'inspect' || !this.has[to]) return [message];
      return this.say(to, {
        type: 'inspected',
        question,
        findings: codes.map((code) => this.findingOf(to, code)),
      });
    });
  }

  finish(assignment) {
    const { environment } = this.findingOf(assignment.to, assignment.shard.code) ?? {};
    return super.finish(assignment, {
      environment: environment?.id,
      environmentRecord: environment,
      runtime: this.runtime ?? {},
    });
  }

  run = (id, study) => this.finishAll(this.submit(id, study));
  warnings = (id) => this.report(id).warnings.filter(({ code }) => /environment|packages/.test(code));
  forecast = (study) =>
    new Queries(
      {
        dispatcher: this.dispatcher,
        commit: (change) => [change(), this.settle()],
        attempt: (work) => work(),
      },
      this.ledger,
    ).forecast(study, false);
}

const [OLD, NEW] = [environmentOf('2.5'), environmentOf('2.6')];

/** Each system has 3 tuning shards and 2 paired ones. */
const studyOf = (baseline = {}, idea = baseline) =>
  makeStudy({
    systems: [
      { ...system('baseline'), code: scriptCode(baseline) },
      { ...system('idea'), code: scriptCode(idea) },
    ],
    seeds: [0, 1],
    tuningSeeds: [1000],
  });

const EDITED = { snapshot: 'b'.repeat(64) };
const paired = (ran) => ran.filter(({ shard }) => shard.seed < 1000);

describe('after an upgrade', () => {
  it('the baseline is paired again, and only its tuning is reused', async () => {
    const lab = new Lab();
    lab.arrive('a', OLD);
    lab.run('s', studyOf());
    expect(await lab.forecast(studyOf({}, EDITED))).toEqual({
      shards: 10,
      cached: 5,
      set_aside: 0,
      unreadable: 0,
      seconds: 5,
    });
    lab.has.a = NEW;
    expect(await lab.forecast(studyOf({}, EDITED))).toMatchObject({ cached: 3, set_aside: 2 });
    expect(lab.run('t', studyOf({}, EDITED))).toHaveLength(7);
    expect(lab.status('t').shards).toMatchObject({ done: 10, cached: 3 });
    expect(lab.warnings('t').map(({ message }) => message)).toEqual([
      expect.stringContaining('2 cached runs (torch 2.5 → 2.6)'),
      expect.stringContaining('Tuning reused 3 cached runs'),
    ]);
    const { runs, environments } = lab.report('t');
    expect(
      runs.filter((run) => run.paired).map((run) => environments[run.environment].packages.torch),
    ).toEqual(Array(4).fill('2.6'));
  });

  it('a whole cached pair stands only while some agent has its environment, or there is no agent', () => {
    const lab = new Lab();
    lab.arrive('a', OLD);
    lab.run('s', studyOf());
    lab.arrive('b', NEW);
    expect(lab.run('both', studyOf())).toEqual([]);
    for (const name of ['a', 'b']) lab.dispatcher.disconnect(name);
    lab.pass(timing.leaseMs);
    expect([lab.run('none', studyOf()), lab.status('none').state]).toEqual([[], 'finished']);
    lab.arrive('b', NEW);
    expect(lab.run('upgraded', studyOf())).toHaveLength(4);
  });

  it('in the middle of a pair, its first half runs again', () => {
    const lab = new Lab();
    lab.arrive('a', OLD);
    const study = { ...studyOf(), tuningSeeds: [], seeds: [0] };
    for (const each of study.systems) each.configs.length = 1;
    const second = lab.finish(lab.submit('s', study)[0]);
    lab.has.a = NEW;
    expect(lab.finishAll(second).map(({ shard }) => shard.system)).toEqual(['idea', 'baseline']);
    expect(lab.report('s').runs.map((run) => run.environment)).toEqual([NEW.id, NEW.id]);
  });
});

it('fails a study whose packages change with every run, and does not train for ever', () => {
  const lab = new Lab();
  lab.arrive('a', OLD);
  const study = { ...studyOf(), tuningSeeds: [], seeds: [0] };
  for (const each of study.systems) each.configs.length = 1;
  let [next] = lab.submit('s', study);
  for (let version = 0; next && version < 20; version++) {
    lab.has.a = environmentOf(`3.${version}`);
    [next] = assignments(lab.finish(next));
  }
  expect(lab.status('s').failure.message).toContain('changed 3 times');
});

it('gives a slow agent time to say that it still has the environment, but not for ever', () => {
  const lab = new Lab();
  lab.arrive('slow', OLD);
  lab.run('s', studyOf());
  lab.has.slow = undefined;
  lab.arrive('b', NEW);
  expect(assignments(lab.submit('t', studyOf()))).toEqual([]);
  expect(lab.status('t').waiting_for).toContain('look at their packages');
  expect(assignments(lab.pass(timing.inspectionMs))).toMatchObject([{ to: 'b' }]);
});

it('keeps each pair on agents with the same packages', () => {
  const lab = new Lab();
  for (const [name, environment] of Object.entries({ a: OLD, b: NEW, c: OLD })) lab.arrive(name, environment);
  const ran = paired(lab.run('s', { ...studyOf(), seeds: [0, 1, 2, 3, 4, 5] }));
  expect(ran).toHaveLength(12);
  expect(new Set(ran.map(({ to, shard }) => `${shard.seed} ${lab.has[to].id}`)).size).toBe(6);
  expect(new Set(ran.map(({ to }) => to)).size).toBe(3);
});

describe('inputs', () => {
  const study = studyOf({ inputs: ['/data'] });

  it('that changed make everything run again, tuning included', () => {
    const lab = new Lab();
    lab.arrive('a', environmentOf('2.5', 'rows'));
    lab.run('s', study);
    expect(lab.run('same', study)).toEqual([]);
    lab.has.a = environmentOf('2.5', 'other rows');
    expect(lab.run('t', study)).toHaveLength(10);
    expect(lab.warnings('t')).toMatchObject([{ message: expect.stringContaining('/data changed') }]);
  });

  it('that change half-way through a study leave none of the earlier runs counted', () => {
    const lab = new Lab();
    for (const name of ['a', 'b']) lab.arrive(name, environmentOf('2.5', 'rows'));
    const held = assignments(lab.submit('s', study));
    for (let count = 0; count < 8; count++) held.push(...assignments(lab.finish(held.shift())));
    const changed = environmentOf('2.5', 'other rows');
    Object.assign(lab.has, { a: changed, b: changed });
    lab.finishAll(held);
    expect(lab.report('s').runs.map((run) => run.environment)).toEqual(Array(10).fill(changed.id));
  });

  it('pass over an agent that lacks them or is too old, and say so', () => {
    const lab = new Lab();
    lab.arrive('old', undefined, { environments: undefined });
    expect([lab.submit('s', study), lab.status('s').waiting_for]).toEqual([
      [],
      expect.stringContaining('a later pairgrid'),
    ]);
    expect(lab.arrive('bare', { lacks: '/data does not exist' })).toEqual([]);
    expect(lab.status('s').waiting_for).toContain('bare: /data does not exist');
    const first = lab.arrive('a', environmentOf('2.5', 'rows'));
    expect(lab.status('s').passed_over).toEqual(['bare: /data does not exist']);
    expect(new Set(lab.finishAll(first).map(({ to }) => to))).toEqual(new Set(['a']));
  });
});

it("lists the packages in which the systems' own setups differ, and keeps the baseline cached", () => {
  const lab = new Lab();
  lab.arrive('a', ({ project }) => (project.setup ? NEW : OLD));
  lab.run('s', studyOf());
  expect(lab.run('t', studyOf({}, { setup: ['upgrade'] }))).toHaveLength(5);
  expect(lab.report('t').package_differences).toEqual([
    { system: 'idea', package: 'torch', baseline: '2.5', idea: '2.6' },
  ]);
  expect(lab.warnings('t').map(({ code }) => code)).toEqual(['packages_differ']);
});

it('matches the results of an earlier version on what they recorded, and says so', () => {
  const lab = new Lab();
  lab.runtime = { python: '3.12.0', torch: '2.5+cpu' };
  lab.arrive('a', undefined, { environments: undefined });
  lab.run('s', studyOf());
  lab.arrive('a', OLD);
  expect(lab.run('same', studyOf())).toEqual([]);
  expect(lab.warnings('same').map(({ code }) => code)).toEqual(['environment_unrecorded']);
  lab.has.a = NEW;
  expect(paired(lab.run('upgraded', studyOf()))).toHaveLength(4);
});

it('runs a shard once for two systems whose code cannot tell them apart', () => {
  const lab = new Lab();
  lab.arrive('a', OLD, { slots: 4 });
  const study = studyOf();
  for (const each of study.systems) each.runsAs = '-';
  expect(lab.run('s', study)).toHaveLength(5);
  expect(lab.report('s').bench_report.comparison.withheld).toBe('identical_systems');
});

it("gives a study's secrets to its shards, across a restart, and forgets them when it ends", () => {
  const lab = new Lab();
  const study = { ...studyOf(), secrets: ['TOKEN'] };
  const terms = { fresh: false, priority: 0, member: 'owner' };
  expect(() => lab.dispatcher.submit('s', study, terms, {})).toThrow('needs the secret TOKEN');
  lab.dispatcher.submit('s', study, terms, { TOKEN: 'hush', OTHER: 'unasked' });
  lab.settle();
  lab.restart();
  const ran = lab.finishAll(lab.arrive('a', OLD));
  expect(ran.map(({ shard }) => shard.secrets)).toEqual(Array(10).fill({ TOKEN: 'hush' }));
  expect(lab.secrets.size).toBe(0);
  expect(() => lab.steer('s', 'retry')).toThrow('needs the secret TOKEN');
});

it('asks only the paired runs for artifacts, and so reruns only those', () => {
  const lab = new Lab();
  lab.arrive('a', OLD);
  lab.run('s', studyOf());
  const ran = lab.run('t', { ...studyOf(), artifacts: { paths: ['*.pt'], keep: 'paired' } });
  expect(ran.map(({ shard }) => [shard.seed, shard.artifacts])).toEqual(
    [0, 0, 1, 1].map((seed) => [seed, ['*.pt']]),
  );
});
