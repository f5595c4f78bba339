import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SharedPromises } from '../../dist/gce/shared-promises.js';

test('concurrent callers share one load, and a slow key holds up no other', async () => {
  const cache = new SharedPromises();
  let loads = 0;
  void cache.get('slow', () => new Promise(() => {}));
  const results = await Promise.all(Array.from({ length: 50 }, () => cache.get('zone', async () => [++loads])));
  assert.deepEqual(new Set(results), new Set([[1]]));
});

test('a failure reaches every waiter and is not kept', async () => {
  const cache = new SharedPromises();
  const fail = () => Promise.reject(new Error('down'));
  await Promise.all([1, 2].map(() => assert.rejects(cache.get('zone', fail), /down/)));
  assert.deepEqual(await cache.get('zone', async () => ['up']), ['up']);
});
