// With no Docker engine: Compose itself reads the file, and the test runs each service's command.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { stopSeconds } from '#deploy/services/stop-time';
import { timing } from '#shared/model/limits';
import { packageRoot } from '#shared/node/installation';
import { GatedStudy, scoresOf } from '../support/gated-study.ts';
import { enterContainer, outputOf } from '../support/programs.ts';
import { canMount, clusterTools, hasNamespaces } from '../support/tools.ts';

it.skipIf(!clusterTools || !hasNamespaces || !canMount)(
  'makes a pool of the services in compose.yaml',
  async () => {
    const compose = [
      join(clusterTools, 'docker-compose'),
      '--file',
      join(packageRoot, 'deploy/compose.yaml'),
    ];
    const { services } = JSON.parse(
      await outputOf([...compose, '--profile', 'gpu', 'config', '--format', 'json']),
    );
    for (const { build } of Object.values(services))
      expect(readFileSync(join(build.context, build.dockerfile), 'utf8')).toContain(` AS ${build.target}\n`);
    expect(services.coordinator.ports).toMatchObject([{ host_ip: '127.0.0.1' }]);
    const agents = ['agent', 'gpu-agent'];
    for (const name of agents) {
      expect(services[name].volumes).toMatchObject([{ source: 'invite', read_only: true }]);
      expect(services[name].stop_grace_period).toBe(`${stopSeconds(timing.graceMs)}s`);
    }

    const study = new GatedStudy();
    const { start, run } = await enterContainer(study, ['coordinator']);
    // `config` leaves dollar signs doubled, and tini only passes signals on.
    const wordsOf = ({ entrypoint, command }) =>
      [...(entrypoint ?? ['pairgrid']), ...command]
        .slice(entrypoint?.[0] === 'tini' ? 2 : 0)
        .map((word) => word.replaceAll('$$', '$'));
    const health = async () => (await run(services.coordinator.healthcheck.test.slice(1))).status;
    expect(await health()).toBe(1);
    await start(wordsOf(services.coordinator)).says('listening');
    expect(await health()).toBe(0);
    for (const _ of ['first up', 'second up'])
      expect(await run(wordsOf(services.invite))).toMatchObject({ status: 0, stdout: '' });
    expect(await study.json(['tokens'])).toMatchObject([{ name: 'compose', role: 'agent' }]);

    const started = agents.map((name) =>
      start(wordsOf(services[name]), { env: { PAIRGRID_HOME: join(study.root, name) } }),
    );
    for (const agent of started) await agent.says(/"coordinator:7420".*joined the pool/);
    study.open();
    expect(scoresOf(await study.json(['submit', 'study.json', '--wait']))).toEqual(study.expected());
    for (const agent of started) agent.kill('SIGTERM');
    for (const agent of started) expect((await agent.ended).status).toBe(0);
  },
);
