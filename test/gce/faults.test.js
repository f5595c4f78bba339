import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { dumpCluster, formatDump } from '../../src/index.js';
import { until } from '../helpers/cli.js';
import { onceWhen, withHeldClock } from '../helpers/clock.js';
import { FAULTS, forbidden, googleError, startCompute, TOKEN, whenPath } from '../helpers/compute-server.js';
import { kopsData, recordingPath } from '../helpers/files.js';
import { sendJson } from '../helpers/servers.js';

const INSTANCES = /us-central1-a\/instances$/;
const hang = () => {};

/** Starts a dump whose result, events and requests the test can all look at. */
async function dumpWith(t, intercept, { passes, ...options } = {}, fixture = 'minimal') {
  const { env, calls } = await startCompute(t, fixture, { intercept });
  const events = [];
  const outcome = await withHeldClock(() => dumpCluster({ env, onEvent: (event) => events.push(event), ...options }), {
    passes,
  }).catch((error) => ({
    error,
  }));
  const of = (type) => events.filter((event) => event.type === type);
  return {
    ...outcome,
    retries: of('retry'),
    warnings: of('warning'),
    tries: calls.filter(({ path }) => INSTANCES.test(path)).length,
  };
}

const firstTries = (tries, answer) => (call, response) =>
  call.attempt <= tries && whenPath(INSTANCES, answer)(call, response);

describe('retries', { concurrency: true }, () => {
  test('backoff starts under a second, grows, and says what it waits for', async (t) => {
    const { retries } = await dumpWith(t, firstTries(3, FAULTS['a rate limit as 403']));
    assert.equal(retries.length, 3);
    assert.ok(retries[0].delayMs < 1000 && retries[2].delayMs > retries[0].delayMs);
    assert.match(retries[0].message, /list instances in example-project\/us-central1-a again: HTTP 403/);
  });

  test('Retry-After is honoured', async (t) => {
    const { retries } = await dumpWith(
      t,
      firstTries(1, (response) => googleError(response, 429, 'x', 'x', { 'retry-after': '1' })),
    );
    assert.ok(retries[0].delayMs >= 1000);
  });

  test('a Retry-After past the budget fails at once', async (t) => {
    const later = new Date(Date.now() + 3_600_000).toUTCString();
    const { error, tries } = await dumpWith(
      t,
      firstTries(1, (response) => googleError(response, 429, 'x', 'x', { 'retry-after': later })),
    );
    assert.deepEqual([error.code, tries], ['ZONE_UNAVAILABLE', 1]);
    assert.match(error.message, /asks for a wait of/);
  });

  for (const [status, code] of [
    [400, 'API_FAILED'],
    [401, 'CREDENTIALS_REJECTED'],
    [403, 'PERMISSION_DENIED'],
    [404, 'RESOURCE_NOT_FOUND'],
  ]) {
    test(`a plain ${status} is not retried`, async (t) => {
      const { error, tries } = await dumpWith(
        t,
        whenPath(INSTANCES, (response) => googleError(response, status, 'no', `Bad ${TOKEN} \u001b[2J`)),
      );
      assert.deepEqual([error.code, tries], [code, 1]);
      assert.ok(error.message.endsWith('Bad REDACTED \\u001b[2J'), error.message);
    });
  }

  for (const [name, answer] of Object.entries({
    'no reply': hang,
    'a body that stalls': (response) => response.writeHead(200).write('{"items": ['),
    'a page of the wrong shape': (response) => sendJson(response, 200, { items: [{ name: 5 }] }),
  })) {
    test(`${name} is tried again`, async (t) => {
      let isOpen = false;
      const watched = (response) => ((isOpen = true), answer(response.on('close', () => (isOpen = false))));
      const passes = { 30_000: onceWhen((timers) => isOpen && timers === 1) };
      const { dump, tries } = await dumpWith(t, firstTries(1, watched), { passes });
      assert.deepEqual(dump, kopsData('minimal'));
      assert.ok(tries >= 2);
    });
  }

  test("a 403 that is not in Google's form points at the proxy", async (t) => {
    const { error } = await dumpWith(
      t,
      whenPath(INSTANCES, (response) => response.writeHead(403).end('<html>No</html>')),
    );
    assert.match(error.hint, /HTTPS_PROXY/);
  });

  test('faults mixed at random leave the bytes unchanged', async (t) => {
    const bytes = ({ dump }) => [...formatDump(dump)].join('');
    const expected = bytes(await dumpCluster({ replay: recordingPath('ha-private') }));
    const plans = fc.sample(fc.func(fc.option(fc.constantFrom(...Object.keys(FAULTS)), { freq: 2 })), {
      seed: 7,
      numRuns: 6,
    });
    await Promise.all(
      plans.map(async (faultFor) => {
        let injected = 0;
        const intercept = ({ url, attempt }, response) => {
          const fault = attempt <= 2 && faultFor(url, attempt);
          if (fault) FAULTS[fault](response, injected++);
          return Boolean(fault);
        };
        const { env } = await startCompute(t, 'ha-private', { intercept, pageSize: 3 });
        assert.equal(bytes(await dumpCluster({ env })), expected);
        assert.ok(injected > 3);
      }),
    );
  });
});

describe('limits', () => {
  test('a page token that repeats is an error', async (t) => {
    const { error, tries } = await dumpWith(
      t,
      whenPath(INSTANCES, (response) => sendJson(response, 200, { nextPageToken: 'again' })),
    );
    assert.match(error.message, /repeated a page token/);
    assert.equal(tries, 2);
  });

  test('a reply that inflates past the limit is an error', async (t) => {
    const bomb = Buffer.concat(Array(260).fill(gzipSync(Buffer.alloc(2 ** 20, ' '))));
    const { error, tries } = await dumpWith(
      t,
      whenPath(INSTANCES, (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(bomb)),
    );
    assert.match(error.message, /larger than the limit of 256 MiB/);
    assert.equal(tries, 1);
  });

  test('the whole run has a deadline', async (t) => {
    assert.equal(
      (await dumpWith(t, whenPath(/disks$/, hang), { timeoutMs: 300, allowPartial: true })).error.code,
      'TIMED_OUT',
    );
  });

  for (const transport of ['rest', 'sdk']) {
    test(`the first fatal error closes every request in flight (${transport})`, async (t) => {
      let open = 0;
      const intercept = async ({ path }, response) => {
        if (/disks$/.test(path)) response.on('close', () => open--, open++);
        if (INSTANCES.test(path)) await until(() => open > 0).then(() => forbidden(response));
        return /disks$/.test(path) || INSTANCES.test(path);
      };
      assert.equal(
        (await dumpWith(t, intercept, { transport, requestTimeoutMs: 600_000 })).error.code,
        'PERMISSION_DENIED',
      );
      await until(() => open === 0);
    });
  }

  test("an abort rejects with the signal's reason", async (t) => {
    const controller = new AbortController();
    const { error } = await dumpWith(
      t,
      whenPath(INSTANCES, () => controller.abort('enough')),
      { signal: controller.signal },
    );
    assert.equal(error, 'enough');
  });
});

describe('parts that fail', () => {
  const zoneDown = whenPath(/us-central1-b\//, FAULTS[503]);

  test('a zone that stays down fails the dump', async (t) => {
    const { error } = await dumpWith(t, zoneDown, { retryForMs: 200 });
    assert.equal(error.code, 'ZONE_UNAVAILABLE');
    assert.match(error.message + error.hint, /zone us-central1-b.*--allow-partial/);
  });

  test('with allowPartial, the other zones are dumped', async (t) => {
    const { dump, missing } = await dumpWith(t, zoneDown, { retryForMs: 200, allowPartial: true }, 'ha-private');
    assert.deepEqual(
      dump.resources,
      kopsData('ha-private').resources.filter(({ zone }) => !zone.endsWith('-b')),
    );
    assert.deepEqual(
      missing.map(({ part }) => part),
      ['zone us-central1-b'],
    );
  });

  test('allowPartial excuses neither a missing permission nor missing templates', async (t) => {
    const options = { retryForMs: 0, allowPartial: true };
    assert.equal((await dumpWith(t, whenPath(INSTANCES, forbidden), options)).error.code, 'PERMISSION_DENIED');
    assert.equal((await dumpWith(t, whenPath(/Templates$/, FAULTS[503]), options)).error.code, 'API_UNAVAILABLE');
  });

  test('instances and disks are not needed from a zone where the cluster has no group', async (t) => {
    const { dump, warnings } = await dumpWith(t, whenPath(/us-central1-b\/(instances|disks)$/, hang));
    assert.deepEqual([dump, warnings], [kopsData('minimal'), []]);
  });

  test('a group deleted between two calls is a warning', async (t) => {
    const { dump, warnings } = await dumpWith(
      t,
      whenPath(/a-nodes-.*listManaged/, (response) => googleError(response, 404, 'notFound')),
    );
    assert.deepEqual(dump.instances, kopsData('minimal').instances.slice(0, 1));
    assert.match(warnings[0].message, /a-nodes-minimal-k8s-local in us-central1-a was deleted/);
  });

  test('disks that stay down cost only the SSH user', async (t) => {
    const { dump, warnings } = await dumpWith(t, whenPath(/disks$/, FAULTS[503]), { retryForMs: 0 });
    assert.deepEqual(
      dump.instances.map(({ sshUser }) => sshUser),
      [undefined, undefined, undefined],
    );
    assert.match(warnings[0].message, /sshUser is left out in zone us-central1-a/);
  });
});
