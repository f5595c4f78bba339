import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createServer } from 'node:https';
import { createServer as createTcpServer, connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { KubeClient } from '../../src/kubernetes/client.js';
import { read, temporaryFolder, writeFiles } from '../helpers/files.js';
import { listen, startProxy } from '../helpers/servers.js';

/** A server at a bare address, whose certificate is from an intermediate authority. */
async function startServer(t) {
  const folder = temporaryFolder(t, { 'trusted/.keep': '' });
  const issue = (name, by, more = '') => {
    const command = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${by ? `-CA ${by}.pem -CAkey ${by}.key` : ''} ${more}`;
    execFileSync('openssl', command.trim().split(/ +/), { cwd: folder, stdio: 'ignore' });
  };
  issue('root');
  issue('cluster', 'root');
  issue('api', 'cluster', '-addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1');
  const tls = { key: read(folder, 'api.key'), cert: read(folder, 'api.pem') };
  const port = await listen(
    t,
    createServer(tls, (request, response) => response.end(JSON.stringify(request.headersDistinct))),
  );
  const ask = async ({ cluster, user = {}, env, tail = '' }) => {
    const config = {
      contexts: [{ name: 'a', context: { cluster: 'c', user: 'u' } }],
      clusters: [{ name: 'c', cluster: { server: `https://127.0.0.1:${port}`, ...cluster } }],
      users: [{ name: 'u', user }],
    };
    const lines = Object.entries(config).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
    writeFiles(folder, { config: lines.join('') + tail });
    const run = new AbortController();
    t.after(() => run.abort());
    const { signal } = run;
    const client = await KubeClient.open('a', { signal, env: { ...env, KUBECONFIG: join(folder, 'config') } });
    return (await client.getJson({ path: '/version', signal })).data;
  };
  return { folder, port, ask };
}

const OWN_CA = { 'certificate-authority': 'cluster.pem' };

test('an authority need not be a root, and only the kubeconfig says which if it has one', async (t) => {
  const { ask, folder } = await startServer(t);
  assert.ok(await ask({ cluster: OWN_CA, tail: 'kind: Config\nkind: Config\n' }));
  await assert.rejects(ask({}), /certificate/);
  const env = { SSL_CERT_FILE: join(folder, 'cluster.pem') };
  await assert.rejects(ask({ env, cluster: { 'certificate-authority': 'root.pem' } }), /certificate/);
});

test('the variables that Go and gcloud read name authorities too', async (t) => {
  const { ask, folder } = await startServer(t);
  writeFiles(folder, { 'trusted/ca': `\ufeff# ours\r\n${read(folder, 'cluster.pem').replaceAll('\n', '\r\n')}` });
  for (const name of ['SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE'])
    assert.ok(await ask({ env: { [name]: join(folder, 'trusted/ca') } }), name);
  assert.ok(await ask({ env: { SSL_CERT_DIR: `${folder}/gone:${folder}/trusted` } }));
});

test('a bare address is checked as itself behind either kind of proxy', async (t) => {
  const { ask, port } = await startServer(t);
  const socks = createTcpServer((near) =>
    near.once('data', () => {
      near.write(Buffer.of(5, 0));
      near.once('data', () => {
        near.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
        near.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(near);
      });
    }),
  );
  for (const proxy of [(await startProxy(t, port)).url, `socks5://127.0.0.1:${await listen(t, socks)}`]) {
    const cluster = { ...OWN_CA, 'proxy-url': proxy };
    assert.ok(await ask({ cluster }));
    await assert.rejects(ask({ cluster: { ...cluster, server: 'https://127.0.0.2' } }), /127.0.0.2 is not in the cert/);
  }
});

test('a user may impersonate another', async (t) => {
  const user = { token: 't', as: 'me', 'as-uid': '7', 'as-groups': ['a', 'b'], 'as-user-extra': { 'x/y': ['z'] } };
  const headers = await (await startServer(t)).ask({ cluster: OWN_CA, user });
  assert.deepEqual(Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('imp'))), {
    'impersonate-user': ['me'],
    'impersonate-uid': ['7'],
    'impersonate-group': ['a', 'b'],
    'impersonate-extra-x%2fy': ['z'],
  });
});

test('a plugin is told of its cluster if it asks, and one that is missing gives its hint', async (t) => {
  const { ask, folder, port } = await startServer(t);
  const script = `printf %s "$KUBERNETES_EXEC_INFO" > ${folder}/info; echo '{"status": {"token": "t"}}'`;
  const exec = { command: '/bin/sh', args: ['-c', script], provideClusterInfo: true };
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'us' } }];
  await ask({ cluster: { ...OWN_CA, extensions }, user: { exec } });
  assert.deepEqual(JSON.parse(read(folder, 'info')).spec.cluster, {
    server: `https://127.0.0.1:${port}`,
    'certificate-authority-data': btoa(read(folder, 'cluster.pem')),
    config: { audience: 'us' },
  });
  await assert.rejects(ask({ user: { exec: { command: './gone', installHint: 'Install it so.' } } }), /Install it so/);
});
