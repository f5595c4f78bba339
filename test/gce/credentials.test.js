import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { cli, refuses, run, succeeds } from '../helpers/cli.js';
import { computeHandler, googleError, startCompute } from '../helpers/compute-server.js';
import { kopsData, read, ROOT, temporaryFile } from '../helpers/files.js';
import { ACCOUNT, HOSTS, SECRET, startFront } from '../helpers/google-front.js';
import { listen, sendJson } from '../helpers/servers.js';
import { World } from '../helpers/world-builder.js';

const NO_STORE = ['--project=example-project', '--region=us-central1'];

function serveStorage(request, response) {
  if (request.url.startsWith('/locked/'))
    return response
      .writeHead(403)
      .end('<Error><Message>Access denied.</Message><Details>Permission &apos;get&apos; denied</Details></Error>');
  const found =
    request.url === '/store/minimal.k8s.local%2Fconfig' && request.headers.authorization.startsWith('Bearer issued-');
  return response.writeHead(found ? 200 : 404).end(new World('minimal.k8s.local').clusterConfig());
}

async function startGoogle(t, options) {
  const { handle, calls } = computeHandler('minimal', options);
  const serve = (request, response) =>
    (request.headers.host === 'storage.googleapis.com' ? serveStorage : handle)(request, response);
  const google = await startFront(t, serve, options);
  const dump = (args = [], more = {}) =>
    cli(['dump', 'minimal.k8s.local', '--state=gs://store', '-ojson', ...args], { env: { ...google.env, ...more } });
  return Object.assign(google, { dump, calls });
}

const dumpsMinimal = async (running) =>
  assert.deepEqual(JSON.parse((await succeeds(running)).stdout), kopsData('minimal'));

describe('credentials', { concurrency: 2 }, () => {
  for (const transport of ['rest', 'sdk']) {
    test(`a service account works through a proxy with a private CA (${transport})`, async (t) => {
      const google = await startGoogle(t);
      await dumpsMinimal(google.dump(['--transport', transport, '--record', join(google.folder, 'r.json')]));
      assert.deepEqual(
        [...new Set(google.proxy.hosts)].sort(),
        HOSTS.map((host) => `${host}:443`),
      );
      assert.equal(google.tokens, 1);
      assert.ok(google.calls.every(({ headers }) => !headers['x-goog-user-project']));
      assert.doesNotMatch(read(google.folder, 'r.json'), /issued-|PRIVATE KEY/);
    });
  }

  test('NO_PROXY exempts a host, and a quota project is sent', async (t) => {
    const google = await startGoogle(t);
    const endpoint = `https://localhost:${google.port}/`;
    await dumpsMinimal(
      google.dump([], {
        NO_PROXY: 'localhost',
        CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE: endpoint,
        GOOGLE_CLOUD_QUOTA_PROJECT: 'billing',
      }),
    );
    assert.deepEqual([...new Set(google.proxy.hosts)].sort(), [
      'oauth2.googleapis.com:443',
      'storage.googleapis.com:443',
    ]);
    assert.equal(google.calls[0].headers['x-goog-user-project'], 'billing');
  });

  test("a person's login and a federated identity each get a token through the proxy", async (t) => {
    const person = { type: 'authorized_user', client_id: 'id', client_secret: 'none', refresh_token: SECRET };
    const federated = {
      type: 'external_account',
      audience: '//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/providers/ci',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: 'https://oauth2.googleapis.com/token',
      credential_source: { file: temporaryFile(t, SECRET) },
    };
    for (const key of [person, federated]) {
      const google = await startGoogle(t, { keyFile: JSON.stringify({ ...key, quota_project_id: 'billing' }) });
      await dumpsMinimal(google.dump());
      const sent = google.calls.map(({ headers }) => `${headers.authorization} for ${headers['x-goog-user-project']}`);
      assert.deepEqual([...new Set(sent)], ['Bearer issued-1 for billing'], key.type);
    }
  });

  test('a key from outside the public cloud is never sent to its token service', async (t) => {
    const google = await startGoogle(t, { keyFile: JSON.stringify({ ...ACCOUNT, universe_domain: 'example.com' }) });
    await dumpsMinimal(google.dump(NO_STORE));
    assert.deepEqual([...new Set(google.proxy.hosts)], ['compute.googleapis.com:443']);
  });

  test('an impersonated account gets its token through the proxy and the CAs that the caller gives', async (t) => {
    const { handle, calls } = computeHandler('minimal');
    const serve = (request, response) =>
      request.url.endsWith(':generateAccessToken')
        ? sendJson(response, 200, { accessToken: 'impersonated', expireTime: '2999-01-01T00:00:00Z' })
        : handle(request, response);
    const key = {
      type: 'impersonated_service_account',
      service_account_impersonation_url: `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/a@b:generateAccessToken`,
      source_credentials: { type: 'authorized_user', client_id: 'id', client_secret: 'none', refresh_token: SECRET },
    };
    const { env, folder } = await startFront(t, serve, { keyFile: JSON.stringify(key) });
    const onlyOurs = { ...env, NODE_EXTRA_CA_CERTS: '', SSL_CERT_FILE: join(folder, 'ca.pem') };
    await dumpsMinimal(cli(['dump', 'minimal.k8s.local', ...NO_STORE, '-ojson'], { env: onlyOurs }));
    assert.equal(calls[0].headers.authorization, 'Bearer impersonated');
  });

  test('a proxy that drops the tunnel to the token service is an outage, not a bad key', async (t) => {
    const proxy = createServer().on('connect', (_, socket) => socket.end());
    const HTTPS_PROXY = `http://127.0.0.1:${await listen(t, proxy)}`;
    await refuses((await startGoogle(t)).dump(['--retry-for=0'], { HTTPS_PROXY }), /API_UNAVAILABLE/);
  });

  test('--retry-for=0 asks the token service once', async (t) => {
    let requests = 0;
    const google = await startGoogle(t, { tokenFault: (response) => (requests++, response.writeHead(503).end()) });
    await refuses(google.dump(['--retry-for=0']), /the token service answered HTTP 503/);
    assert.equal(requests, 1);
  });

  for (const [outcome, tokenFault, printed] of [
    ['a dump', undefined, 'minimal.k8s.local'],
    ['a token request that hangs', () => true, 'API_UNAVAILABLE'],
  ]) {
    test(`a program that uses the library exits by itself after ${outcome}`, async (t) => {
      const { env } = await startGoogle(t, { tokenFault });
      const options = { name: 'minimal.k8s.local', state: 'gs://store' };
      const limits = tokenFault && { requestTimeoutMs: 2000, retryForMs: 0 };
      const program = `import { dumpCluster } from './dist/index.js';
        const dumping = dumpCluster(${JSON.stringify({ ...options, ...limits })});
        console.log(await dumping.then(({ cluster }) => cluster.name, ({ code }) => code));`;
      const { stdout } = await succeeds(
        run(process.execPath, ['--input-type=module', '-e', program], { cwd: ROOT, env }),
      );
      assert.equal(stdout, `${printed}\n`);
    });
  }

  test("a login page in the token service's place is explained", async (t) => {
    const google = await startGoogle(t, { tokenFault: (response) => response.end('<html>Sign in</html>') });
    await refuses(google.dump(), /Cannot get an access token for ci@example.com.*CREDENTIALS_REJECTED/);
  });

  test('a token that expires mid-run is replaced once for all requests', async (t) => {
    const intercept = ({ path, headers }, response) =>
      path.includes('/zones/') &&
      headers.authorization === 'Bearer issued-1' &&
      (googleError(response, 401, 'authError'), true);
    const google = await startGoogle(t, { intercept });
    await dumpsMinimal(google.dump());
    assert.equal(google.tokens, 2);
  });

  test('a token request that hangs, breaks off or fails is retried', async (t) => {
    const faults = [
      () => true,
      (response) => response.socket.destroy(),
      (response) => (response.write('{"access_token": ', () => response.socket.destroy()), true),
      (response) => response.writeHead(503).end(),
    ];
    const google = await startGoogle(t, { tokenFault: (response) => faults.shift()?.(response) });
    await dumpsMinimal(google.dump(['--request-timeout=3s']));
    assert.equal(faults.length, 0);
  });

  test('a revoked key is explained', async (t) => {
    const tokenFault = (response) => (
      sendJson(response, 400, { error: 'invalid_grant', error_description: 'Invalid JWT Signature.' }),
      true
    );
    await refuses(
      (await startGoogle(t, { tokenFault })).dump(),
      /invalid_grant: Invalid JWT Signature.*CREDENTIALS_REJECTED/,
    );
  });

  test('an unknown certificate fails at once, and names the remedy', async (t) => {
    const google = await startGoogle(t);
    assert.doesNotMatch(
      await refuses(google.dump([], { NODE_EXTRA_CA_CERTS: '' }), /certificate/, /NODE_EXTRA_CA_CERTS/),
      /Waiting/,
    );
  });

  test('SSL_CERT_FILE serves for every call, and a proxy needs no scheme', async (t) => {
    const { dump, folder, proxy } = await startGoogle(t);
    const HTTPS_PROXY = proxy.url.replace('http://', '');
    await dumpsMinimal(dump([], { NODE_EXTRA_CA_CERTS: '', SSL_CERT_FILE: join(folder, 'ca.pem'), HTTPS_PROXY }));
  });

  test("Cloud Storage's refusal comes with its details, and with who was refused", async (t) => {
    const google = await startGoogle(t);
    await refuses(
      google.dump(['--state=gs://locked']),
      /Access denied\. Permission 'get' denied/,
      /The caller was ci@example.com in GOOGLE_APP/,
    );
  });

  test('a damaged key file is refused without being quoted', async (t) => {
    const google = await startGoogle(t, { keyFile: '{"private_key": SECRET}' });
    assert.doesNotMatch(await refuses(google.dump(), /is not a JSON key/), /SECRET/);
    assert.doesNotMatch(
      await refuses(google.dump([], { GOOGLE_APPLICATION_CREDENTIALS: JSON.stringify(ACCOUNT) }), /contents/),
      /BEGIN/,
    );
  });

  test('a credential that is given in place of its path is not repeated', async (t) => {
    const google = await startGoogle(t);
    const user = JSON.stringify({ type: 'authorized_user', refresh_token: 'SECRET' });
    for (const value of [user, btoa(user)]) {
      assert.ok(
        !(await refuses(google.dump([], { GOOGLE_APPLICATION_CREDENTIALS: value }), /contents/)).includes(value),
      );
    }
  });

  test('missing credentials name the ways to get some', async (t) => {
    const { env, calls } = await startCompute(t, 'minimal');
    await refuses(
      cli(['dump'], { env: { ...env, CLOUDSDK_AUTH_ACCESS_TOKEN: '' } }),
      /CREDENTIALS_MISSING/,
      /application-default login/,
    );
    assert.deepEqual(calls, []);
  });

  test("a VM's metadata server gives the token, and is not asked through a proxy", async (t) => {
    const { env, calls } = await startCompute(t, 'minimal');
    const metadata = createServer((_, response) =>
      sendJson(response, 200, { access_token: 'vm', expires_in: 3600 }, { 'metadata-flavor': 'Google' }),
    );
    const onVm = {
      CLOUDSDK_AUTH_ACCESS_TOKEN: '',
      METADATA_SERVER_DETECTION: 'assume-present',
      GCE_METADATA_HOST: `127.0.0.1:${await listen(t, metadata)}`,
    };
    await dumpsMinimal(cli(['dump', '-ojson'], { env: { ...env, ...onVm, HTTPS_PROXY: 'http://127.0.0.1:1' } }));
    assert.equal(calls[0].headers.authorization, 'Bearer vm');
  });
});
