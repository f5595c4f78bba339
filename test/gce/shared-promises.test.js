import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { SharedPromises } from '../../src/gce/shared-promises.js';

const { signal } = new AbortController();

test('concurrent callers share one load, and a slow key holds up no other', async () => {
  const cache = new SharedPromises();
  let loads = 0;
  void cache.get('slow', signal, () => new Promise(() => {}));
  const get = () => cache.get('zone', signal, async () => [++loads]);
  assert.deepEqual(await Promise.all([get(), get(), get()]), [[1], [1], [1]]);
  assert.deepEqual(await get(), [1]);
});

test('a failure reaches every waiter and is not kept', async () => {
  const cache = new SharedPromises();
  const fail = () => Promise.reject(new Error('down'));
  await Promise.all([1, 2].map(() => assert.rejects(cache.get('zone', signal, fail), /down/)));
  assert.deepEqual(await cache.get('zone', signal, async () => ['up']), ['up']);
});

test('a load outlives the caller that began it, and ends with its last waiter', async () => {
  const cache = new SharedPromises();
  const [first, second] = [new AbortController(), new AbortController()];
  let loading;
  const load = (given) => once((loading = given), 'abort');
  const waits = [first, second].map((caller) => cache.get('zone', caller.signal, load));
  first.abort(new Error('the first left'));
  await assert.rejects(waits[0], /the first left/);
  assert.equal(loading.aborted, false);
  second.abort(new Error('the second left'));
  await assert.rejects(waits[1], /the second left/);
  assert.equal(loading.aborted, true);
  assert.deepEqual(await cache.get('zone', signal, async () => ['anew']), ['anew']);
});
