import assert from 'node:assert/strict';
import { test } from 'node:test';
import { KubeClient } from '../../src/kubernetes/client.js';
import { listEach } from '../../src/kubernetes/list-each.js';
import { object, startKube } from '../helpers/kube-server.js';

async function listEvents(t, request) {
  const events = [object('shop/a'), object('shop/b')];
  const { KUBECONFIG, calls } = await startKube(t, 'a', { events }, { pageSize: 1 });
  const run = new AbortController();
  t.after(() => run.abort());
  const { signal } = run;
  const client = await KubeClient.open('a', { env: { KUBECONFIG }, signal });
  const names = [];
  await listEach(client, { path: '/api/v1/events', signal, ...request }, ({ metadata }) => names.push(metadata.name));
  const pages = calls.filter(({ path }) => path === '/api/v1/events');
  return { names, selectors: pages.map(({ query }) => query.get('fieldSelector')) };
}

test('a field selector is sent with every page of a list', async (t) => {
  assert.deepEqual(await listEvents(t, { fieldSelector: 'type=Warning' }), {
    names: ['a', 'b'],
    selectors: ['type=Warning', 'type=Warning'],
  });
});

test('a list has no field selector by default', async (t) => {
  assert.deepEqual(await listEvents(t), { names: ['a', 'b'], selectors: [null, null] });
});
