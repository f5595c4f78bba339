import fc from 'fast-check';
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { GoogleClient } from '../../src/gce/google-client.js';
import { openTunnel } from '../../src/gce/iap/tunnel.js';
import { onceWhen, withHeldClock } from '../helpers/clock.js';
import { startRelay } from '../helpers/iap-relay.js';
import { listen } from '../helpers/servers.js';

/** The far end sends back what it gets, and hangs up after `size` bytes. */
async function tunnel(t, { size = 0, ...relayOptions } = {}) {
  const echo = createServer((socket) => {
    socket.on('data', (chunk) => (socket.write(chunk), socket.bytesRead >= size && socket.end()));
  });
  const port = await listen(t, echo);
  const { env, calls } = await startRelay(t, () => '127.0.0.1', relayOptions);
  const run = new AbortController();
  t.after(() => run.abort());
  const google = new GoogleClient({ ...env, CLOUDSDK_AUTH_ACCESS_TOKEN: 'abc' }, run.signal);
  const open = (more) => openTunnel({ project: 'p', zone: 'z', instance: 'i', port, ...more }, google, run.signal);
  return { open, calls, port, run };
}

async function echoes(socket, bytes) {
  for (let start = 0; start < bytes.length; start += 50_000) socket.write(bytes.subarray(start, start + 50_000));
  assert.ok(bytes.equals(await buffer(socket)));
}

test('carries more than either window, and ends when the machine does', async (t) => {
  const bytes = randomBytes(3 * 2 ** 20);
  const { open, calls, port } = await tunnel(t, { size: bytes.length });
  await echoes(await open(), bytes);
  const query = { project: 'p', zone: 'z', instance: 'i', interface: 'nic0', port: String(port), newWebsocket: 'True' };
  assert.deepEqual(calls, [{ path: '/v4/connect', query, authorization: 'Bearer abc' }]);
});

test('loses no byte, wherever and however its WebSocket breaks', async (t) => {
  const bytes = randomBytes(400_000);
  const ways = [(socket) => socket.terminate(), (socket) => socket.close(4004), (socket) => socket.close(1012)];
  const breakages = fc.dictionary(fc.nat(40).map(String), fc.constantFrom(...ways), { minKeys: 1, maxKeys: 5 });
  await fc.assert(
    fc.asyncProperty(breakages, async (atFrame) => {
      let frames = 0;
      const breaks = (socket) => {
        const way = atFrame[frames++];
        way?.(socket);
        return Boolean(way);
      };
      const { open, calls } = await tunnel(t, { size: bytes.length, breaks });
      await echoes(await open(), bytes);
      assert.equal(calls.at(-1).path, '/v4/reconnect');
    }),
    { seed: 13, numRuns: 15 },
  );
});

test('resumes a connection that has died without a word, and outlasts a relay that is down for a moment', async (t) => {
  let [frames, upgrades] = [0, 0];
  const { open } = await tunnel(t, { size: 5, breaks: () => frames++ === 0, upgrade: () => ++upgrades === 2 && 503 });
  await withHeldClock(async () => echoes(await open(), Buffer.from('hello')), {
    passes: { 15_000: onceWhen(() => frames === 1) },
  });
  assert.equal(upgrades, 3);
});

for (const [code, message] of [
  [4033, /Grant roles\/iap.tunnelResourceAccessor to the token in CLOUDSDK_AUTH_ACCESS_TOKEN/],
  [4003, /firewall rule that allows it from 35.235.240.0\/20/],
  [4047, /does not find the machine/],
  [4004, /did not take the token/],
  [4999, /closed the tunnel: odd\\u001b \(code 4999\)/],
]) {
  test(`a refusal with ${code} is explained, and not tried again`, async (t) => {
    const { open, calls } = await tunnel(t, { intercept: (socket) => (socket.close(code, 'odd\u001b'), true) });
    await assert.rejects(open(), { message });
    assert.equal(calls.length, 1);
  });
}

test('a refusal before the upgrade names the role', async (t) => {
  await assert.rejects((await tunnel(t, { upgrade: () => 404 })).open(), /HTTP 404.*tunnelResourceAccessor/);
});

test("a proxy's wish for a password is not laid to IAP", async (t) => {
  await assert.rejects((await tunnel(t, { upgrade: () => 407 })).open(), /^RequestFailure: the proxy wants/);
});

test('a relay that drops every WebSocket is given up', async (t) => {
  const { open, calls } = await tunnel(t, { size: 9, breaks: (socket) => (socket.terminate(), true) });
  await assert.rejects(echoes(await open(), Buffer.from('x')), /again and again/);
  assert.equal(calls.length, 11);
});

test('a bad frame right behind the first is an error, and no crash', async (t) => {
  const intercept = (socket) => {
    socket._socket.cork();
    for (const frame of ['00010000000141', '0007']) socket.send(Buffer.from(frame, 'hex'));
    socket._socket.uncork();
    return true;
  };
  const { open } = await tunnel(t, { intercept });
  await assert.rejects(open().then(buffer), /cut short/);
});

test('a session that cannot be resumed is an error, and never an end', async (t) => {
  const intercept = (socket, { path }) => path === '/v4/reconnect' && (socket.close(4001), true);
  const { open } = await tunnel(t, { size: 9, intercept, breaks: (socket) => (socket.terminate(), true) });
  await assert.rejects(echoes(await open(), Buffer.from('x')), /code 4001/);
});

for (const [name, frame, message] of [
  ['data before the session', '00040000000141', /out of turn/],
  ['a frame that is cut short', '0001000000ff41', /cut short/],
]) {
  test(`${name} is refused`, async (t) => {
    const { open } = await tunnel(t, { intercept: (socket) => (socket.send(Buffer.from(frame, 'hex')), true) });
    await assert.rejects(open(), message);
  });
}

test('a relay that says nothing is given up, and an abort closes a tunnel', async (t) => {
  const silent = await tunnel(t, { intercept: () => true });
  const passes = { 45_000: () => silent.calls.length > 0 };
  await assert.rejects(withHeldClock(silent.open, { passes }), /no tunnel within 45s/);
  const { open, run } = await tunnel(t);
  const socket = await open();
  run.abort();
  await once(socket, 'close');
});
