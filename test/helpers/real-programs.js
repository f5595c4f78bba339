// OpenSSH, kube-apiserver and etcd on loopback. A program that is missing is a failure, never a skip.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { Agent, createServer as createTlsServer, request } from 'node:https';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { until } from './cli.js';
import { read, temporaryFolder, writeFiles } from './files.js';
import { nodeShell } from './node-shell.js';
import { listen, selfSigned } from './servers.js';

const ADDRESSES_PER_SSHD = 16;

export function locate(program) {
  const path = [...process.env.PATH.split(':'), '/usr/sbin'].map((folder) => join(folder, program)).find(existsSync);
  assert.ok(path, `${program} is not installed. CONTRIBUTING.md lists what these tests need.`);
  return path;
}

/** Starts a server that is killed after the test. Its stderr collects in `log`. */
export function daemon(t, program, args) {
  const child = spawn(locate(program), args, { stdio: ['ignore', 'ignore', 'pipe'] });
  const output = { log: '' };
  child.stderr.on('data', (chunk) => (output.log = (output.log + chunk).slice(-20_000)));
  t.after(() => (child.kill('SIGKILL'), child.stderr.destroy()));
  const ready = (condition) => until(() => (assert.equal(child.exitCode, null, output.log), condition(output.log)));
  return { ready };
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export function keygen(path, ...args) {
  execFileSync(locate('ssh-keygen'), ['-q', '-f', path, '-N', '', ...args]);
  return path;
}

/** A folder for PATH. OpenSSH finds its home in the password file, and this `ssh` uses `known` and `own` beside it. */
export function homelessSsh(t) {
  const settings = 'UserKnownHostsFile ${0%/*}/known\\n  Include ${0%/*}/own';
  return temporaryFolder(t, {
    ssh: `#!/bin/sh\nsed -i "s#Include ~/.ssh/config#${settings}#" "$2"\nexec ${locate('ssh')} "$@"`,
  });
}

/** Lets the current user in at every address, into a pretend node. `settings` are lines for sshd_config. */
export async function startOpenSsh(t, addresses, { files, settings = [] } = {}) {
  const { root, env } = nodeShell(t, files);
  const [port, key] = [await freePort(), keygen(join(root, 'key'), '-t', 'ed25519')];
  const hostKeys = ['ed25519', 'rsa'].map((type) => keygen(join(root, `host-${type}`), '-t', type));
  writeFiles(root, {
    authorized: read(`${key}.pub`),
    enter: `#!/bin/sh\nPATH=${env.PATH} exec /bin/sh -c "$SSH_ORIGINAL_COMMAND"\n`,
  });
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  for (let start = 0; start < addresses.length; start += ADDRESSES_PER_SSHD) {
    const own = addresses.slice(start, start + ADDRESSES_PER_SSHD);
    const config = [
      ...settings,
      ...own.map((address) => `ListenAddress ${address}:${port}`),
      ...hostKeys.map((path) => `HostKey ${path}`),
      ...[
        `AuthorizedKeysFile ${root}/authorized`,
        `ForceCommand ${root}/enter`,
        `SetEnv HOME=${root} NODE_ROOT=${root}`,
      ],
      ...['StrictModes no', 'UsePAM no', 'PasswordAuthentication no', 'PidFile none'],
    ];
    writeFiles(root, { [`sshd-${start}`]: `${config.join('\n')}\n` });
    await daemon(t, 'sshd', ['-D', '-e', '-f', join(root, `sshd-${start}`)]).ready(
      (log) => log.split('Server listening').length > own.length,
    );
  }
  const user = userInfo().username;
  return {
    root,
    port,
    key,
    hostKeys,
    user,
    args: ['--private-key', key, '--ssh-port', String(port), '--ssh-user', user],
  };
}

/** A real API server, and a stand-in kubelet at `kubeletPort` that has a log for every container. */
export async function startKubernetes(t, cluster) {
  const tls = await selfSigned(['api.internal']);
  const signingKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
    type: 'pkcs1',
    format: 'pem',
  });
  const root = temporaryFolder(t, {
    cert: tls.cert,
    key: tls.key,
    signingKey,
    tokens: 'admin,admin,1,system:masters\nviewer,viewer,2\n',
  });
  const [etcd, peer, port] = [
    `http://127.0.0.1:${await freePort()}`,
    `http://127.0.0.1:${await freePort()}`,
    await freePort(),
  ];
  daemon(t, 'etcd', [
    `--data-dir=${root}/etcd`,
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=${peer}`,
    '--unsafe-no-fsync',
  ]);
  const apiServer = daemon(t, 'kube-apiserver', [
    ...[`--etcd-servers=${etcd}`, '--bind-address=127.0.0.1', '--advertise-address=127.0.0.1', `--secure-port=${port}`],
    ...[`--tls-cert-file=${root}/cert`, `--tls-private-key-file=${root}/key`, `--token-auth-file=${root}/tokens`],
    ...[`--service-account-key-file=${root}/signingKey`, `--service-account-signing-key-file=${root}/signingKey`],
    ...['--service-account-issuer=https://api', '--authorization-mode=RBAC', '--endpoint-reconciler-type=none'],
    ...[
      '--disable-admission-plugins=ServiceAccount',
      '--kubelet-preferred-address-types=ExternalIP',
      '--service-cluster-ip-range=127.64.0.0/24',
    ],
  ]);
  const kubelet = createTlsServer(tls, ({ url }, response) => {
    if (url.includes('previous=true')) response.writeHead(400).end('no previous run');
    else response.end(`log of ${url.split('?')[0].split('/').slice(2).join('/')}\n`);
  });

  const agent = new Agent({ keepAlive: true, ca: tls.cert, servername: 'api.internal' });
  t.after(() => agent.destroy());
  const call = async (path, body) => {
    const options = {
      agent,
      method: body ? 'POST' : 'GET',
      headers: { authorization: 'Bearer admin', 'content-type': 'application/json' },
    };
    const [response] = await once(
      request(`https://127.0.0.1:${port}${path}`, options).end(JSON.stringify(body)),
      'response',
    );
    const reply = await text(response);
    assert.ok(response.statusCode < 300, reply);
    return true;
  };
  await apiServer.ready(() => call('/readyz').catch(() => false));

  const kubeconfig = (token) => {
    const entry = {
      server: `https://127.0.0.1:${port}`,
      'certificate-authority': 'cert',
      'tls-server-name': 'api.internal',
    };
    const contexts = [{ name: cluster, context: { cluster: 'c', user: 'u' } }];
    writeFiles(root, {
      [token]: JSON.stringify({
        contexts,
        clusters: [{ name: 'c', cluster: entry }],
        users: [{ name: 'u', user: { token } }],
      }),
    });
    return join(root, token);
  };
  const kubeletPort = await listen(t, kubelet);
  const addNode = (name, { address = '127.0.0.1', Port = kubeletPort } = {}) =>
    call('/api/v1/nodes', {
      metadata: { name },
      status: { addresses: [{ type: 'ExternalIP', address }], daemonEndpoints: { kubeletEndpoint: { Port } } },
    });
  return { create: call, addNode, kubeconfig };
}
