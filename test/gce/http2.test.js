import assert from 'node:assert/strict';
import { constants } from 'node:http2';
import { Agent } from 'node:https';
import { describe, test } from 'node:test';
import { dumpCluster } from '../../src/index.js';
import { openRequest, readBody } from '../../src/net/http.js';
import { SharedConnection } from '../../src/net/http2.js';
import { run, succeeds, until } from '../helpers/cli.js';
import { computeHandler } from '../helpers/compute-server.js';
import { kopsData, read, ROOT } from '../helpers/files.js';
import { startFront } from '../helpers/google-front.js';

const CLUSTER = { name: 'minimal.k8s.local', project: 'example-project', region: 'us-central1' };

/** `fault` meets the first request for the templates. `versions` has the HTTP version of each of those. */
async function startGoogle(t, { fault, ...options } = {}) {
  const { handle } = computeHandler('minimal');
  const versions = [];
  const serve = (request, response) => {
    const isFirst = request.url.includes('/instanceTemplates') && versions.push(request.httpVersion) === 1;
    return isFirst && fault ? fault(response, google) : handle(request, response);
  };
  const google = await startFront(t, serve, options);
  google.server.on('secureConnection', (socket) => socket.alpnProtocol === 'h2' && (google.socket = socket));
  const dumps = async (more) =>
    assert.deepEqual((await dumpCluster({ ...CLUSTER, env: google.env, ...more })).dump, kopsData('minimal'));
  return Object.assign(google, { versions, dumps });
}

const FAULTS = {
  'a refused stream': ({ stream }) => stream.close(constants.NGHTTP2_REFUSED_STREAM),
  'a stream that closes without a reply': ({ stream }) => stream.close(),
  'a reply that is cut where it still parses': (response, google) =>
    response.write('{}', () => setTimeout(() => google.socket.destroy(), 50)),
  'a lost connection': (_, google) => google.socket.destroy(),
  'a server that goes away in error': ({ stream }) => stream.session.goaway(constants.NGHTTP2_INTERNAL_ERROR),
  silence: () => {},
  'a reply that stops halfway': (response) => response.write('{"items": ['),
};

describe('HTTP/2', { concurrency: 2 }, () => {
  test('a whole dump takes one connection to Compute', async (t) => {
    const { dumps, versions, proxy } = await startGoogle(t);
    await dumps();
    assert.deepEqual(versions, ['2.0']);
    assert.deepEqual(proxy.hosts.toSorted(), ['compute.googleapis.com:443', 'oauth2.googleapis.com:443']);
  });

  test('a server that lacks it is spoken to in HTTP/1.1, with no retry', async (t) => {
    const { dumps, versions } = await startGoogle(t, { http2: false });
    await dumps({ retryForMs: 0 });
    assert.deepEqual(versions, ['1.1']);
  });

  for (const [name, fault] of Object.entries(FAULTS)) {
    test(`after ${name}, the request is made again in HTTP/1.1`, async (t) => {
      const { dumps, versions } = await startGoogle(t, { fault });
      await dumps({ requestTimeoutMs: 3000 });
      assert.deepEqual(versions, ['2.0', '1.1']);
    });
  }

  test('a connection that closes while the token is awaited costs one retry', async (t) => {
    const tokenFault = async () => void (await closed);
    const google = await startGoogle(t, { tokenFault });
    const closed = new Promise((resolve) => google.server.on('session', (session) => session.close(resolve)));
    await google.dumps();
    assert.deepEqual(google.versions, ['1.1']);
  });

  test('a connection that an earlier request left open is not waited on', async (t) => {
    const google = await startFront(t, (_, response) => response.end('{}'));
    const url = new URL(`https://localhost:${google.port}/`);
    const agent = new Agent({ keepAlive: true, ca: read(google.folder, 'ca.pem') });
    t.after(() => agent.destroy());
    await readBody((await openRequest(url, { agent })({})).body);
    await until(() => Object.keys(agent.freeSockets).length > 0);
    assert.equal(await new SharedConnection(url, agent, t.signal).open(url, 'GET', t.signal), undefined);
  });

  test('a POST carries its body, and the 101st request does not queue', async (t) => {
    const google = await startFront(t, (request, response) => request.pipe(response));
    const url = new URL(`https://localhost:${google.port}/`);
    const shared = new SharedConnection(url, new Agent({ ca: read(google.folder, 'ca.pem') }), t.signal);
    const scopes = Array.from({ length: 101 }, () => new AbortController());
    const sends = await Promise.all(scopes.map(({ signal }) => shared.open(url, 'POST', signal)));
    assert.equal(sends.indexOf(undefined), 100);
    assert.equal(String(await readBody((await sends[0]({}, '"é"')).body)), '"é"');
    scopes[0].abort();
    assert.ok(await shared.open(url, 'GET', t.signal));
  });

  test('a program that used the library ends by itself', async (t) => {
    const { env } = await startGoogle(t);
    const program = `await (await import('./dist/index.js')).dumpCluster(${JSON.stringify(CLUSTER)})`;
    await succeeds(run(process.execPath, ['--input-type=module', '-e', program], { cwd: ROOT, env }));
  });
});
