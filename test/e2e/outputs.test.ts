// A real shard's log, curves and artifacts through the API, and the draining of its agent.
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { readOwnerInvite } from '#coordinator/ledger/identity';
import { request } from '#shared/node/request';
import { GatedStudy } from '../support/gated-study.ts';

it('shows a log and curves as they grow, then the artifacts, and lets a member drain the agent', async () => {
  const prologue = `seq 1 20000; echo "step=1 loss=9"; echo "step=2 loss=8"
    mkdir "$PAIRGRID_OUTPUT/plots"; echo '<script>' > "$PAIRGRID_OUTPUT/plots/a \\"b\\".html"`;
  const space = new GatedStudy({ seeds: 1, prologue });
  await space.startCoordinator();
  const id = await space.submit();
  const agent = space.start(['agent', '--slots', '1', '--name', 'my box']);
  const view = () => space.api('GET', `/studies/${id}/shard?system=baseline&config_index=0&seed=0`);
  await expect.poll(view).toMatchObject({
    state: 'running',
    curves: {
      loss: [
        [1, 9],
        [2, 8],
      ],
    },
  });
  const { attempt, log } = await view();
  expect(log.text).toMatch(/\n20000\nstep=1 loss=9\nstep=2 loss=8\n$/);
  expect(log.skipped).toBeGreaterThan(0);
  const first = await space.api('GET', `/attempts/${attempt}/log?from=0`);
  expect(first).toMatchObject({ text: expect.stringMatching(/^1\n2\n/), skipped: 0, ended: false });

  expect((await space.api('POST', '/agents/my%20box/drain')).state).toBe('draining');
  space.open();
  expect((await agent.ended).status).toBe(0);
  expect(space.started()).toEqual(['baseline 0']);

  const download = (path) =>
    request(readOwnerInvite(`${space.home}/coordinator`), 'GET', `/attempts/${attempt}${path}`);
  const rest = await space.api('GET', `/attempts/${attempt}/log?from=${first.next}`);
  expect(rest.ended).toBe(true);
  expect(first.text + rest.text).toBe(await text(await download('/output')));
  expect((await view()).artifacts).toEqual([
    { path: 'name', bytes: 11 },
    { path: 'plots/a "b".html', bytes: 9 },
  ]);
  const page = await download(`/artifact?path=${encodeURIComponent('plots/a "b".html')}`);
  expect(page.headers).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': 'attachment; filename="a__b_.html"',
    'content-security-policy': expect.stringContaining('sandbox'),
  });
  expect(await text(page)).toBe('<script>\n');
  await expect(download('/artifact?path=../ledger.sqlite')).rejects.toThrow('has no artifact');
});
