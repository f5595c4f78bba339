// A control plane of real programs on loopback, with TLS and logs as kops sets them up, for a test to break.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { request } from 'node:https';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { generate } from 'selfsigned';
import { read, temporaryFolder, writeFiles } from './files.js';
import { freePort, locate } from './real-programs.js';

const NODE = 'control-plane-a';
const PATIENCE_MS = 120_000;
const IP_ADDRESS = 7;

/** Starts nothing yet. Each program takes flags that replace its working ones, and appends to its file in `logs`. */
export async function controlPlane(t) {
  const children = [];
  // All are frozen before any is killed, so that none logs the end of another.
  const halt = async () => {
    for (const signal of ['SIGSTOP', 'SIGKILL']) for (const { child } of children) child.kill(signal);
    await Promise.all(children.map(({ exited }) => exited));
  };
  t.after(halt);

  const root = temporaryFolder(t);
  const logs = join(root, 'logs');
  const file = (name, contents) => {
    writeFiles(root, { [name]: typeof contents === 'string' ? contents : JSON.stringify(contents) });
    return join(root, name);
  };
  const ca = await makeCertificate('kubernetes-ca');
  const caFile = file('ca.crt', ca.cert);
  const issue = async (name, options) => {
    const { cert, key } = await makeCertificate(name, { ca, ...options });
    return { cert: file(`${name}.crt`, cert), key: file(`${name}.key`, key) };
  };
  const [etcdServer, etcdClient, server, admin] = await Promise.all([
    ...['etcd-server', 'etcd-client', 'server'].map((name) => issue(name)),
    issue('admin', { group: 'system:masters' }),
  ]);
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const signingKey = file('service-account.key', privateKey.export({ type: 'pkcs1', format: 'pem' }));
  const [etcdUrl, peerUrl, apiUrl] = [await freeUrl(), await freeUrl(), await freeUrl()];

  const kubeconfig = async (user, options) => {
    const { cert, key } = await issue(user, options);
    return file(`${user}.kubeconfig`, {
      'current-context': 'local',
      contexts: [{ name: 'local', context: { cluster: 'local', user } }],
      clusters: [{ name: 'local', cluster: { server: apiUrl, 'certificate-authority': caFile } }],
      users: [{ name: user, user: { 'client-certificate': cert, 'client-key': key } }],
    });
  };

  const start = (program, flags) => {
    const running = startLogged(program, flags, join(logs, NODE, `${program}.log`));
    children.push(running);
    return running;
  };
  const withDefaults = (program, defaults) => (flags) => start(program, { ...defaults, ...flags });
  const asClient = async (user) => ({ kubeconfig: await kubeconfig(user), 'secure-port': 0, v: 2 });

  const call = async (method, path, body) => {
    const tls = { ca: ca.cert, cert: read(admin.cert), key: read(admin.key) };
    const options = { ...tls, method, agent: false, headers: { 'content-type': 'application/json' } };
    const [response] = await once(request(`${apiUrl}${path}`, options).end(JSON.stringify(body)), 'response');
    return { ok: response.statusCode < 300, text: await text(response) };
  };

  return {
    ...{ root, logs, file, issue, kubeconfig, call, halt },
    ready: () => eventually('the API server is ready', async () => (await call('GET', '/readyz').catch(() => {}))?.ok),
    etcd: withDefaults('etcd', {
      name: 'etcd-a',
      logger: 'zap',
      'data-dir': join(root, 'etcd'),
      'listen-client-urls': etcdUrl,
      'advertise-client-urls': etcdUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `etcd-a=${peerUrl}`,
      'client-cert-auth': true,
      'cert-file': etcdServer.cert,
      'key-file': etcdServer.key,
      'trusted-ca-file': caFile,
      'peer-cert-file': etcdServer.cert,
      'peer-key-file': etcdServer.key,
      'peer-trusted-ca-file': caFile,
      // Or a busy disk under the test would be a real fault.
      'unsafe-no-fsync': true,
    }),
    apiServer: withDefaults('kube-apiserver', {
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': new URL(apiUrl).port,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '127.64.0.0/24',
      'authorization-mode': 'Node,RBAC',
      'etcd-servers': etcdUrl,
      'etcd-cafile': caFile,
      'etcd-certfile': etcdClient.cert,
      'etcd-keyfile': etcdClient.key,
      'client-ca-file': caFile,
      'tls-cert-file': server.cert,
      'tls-private-key-file': server.key,
      'service-account-issuer': apiUrl,
      'service-account-key-file': signingKey,
      'service-account-signing-key-file': signingKey,
      v: 2,
    }),
    scheduler: withDefaults('kube-scheduler', await asClient('system:kube-scheduler')),
    controllerManager: withDefaults('kube-controller-manager', {
      ...(await asClient('system:kube-controller-manager')),
      'root-ca-file': caFile,
      'service-account-private-key-file': signingKey,
      'use-service-account-credentials': true,
      'flex-volume-plugin-dir': join(root, 'volume-plugins'),
    }),
  };
}

/** Starts a program again each time that it dies, as the kubelet would, but without the long waits. */
export async function crashLoop(start, runs = 3) {
  for (let run = 0; run < runs; run++) {
    const { child, exited, log } = start();
    await eventually('the program exits', () => child.exitCode !== null || child.signalCode !== null);
    assert.notEqual((await exited)[0], 0, log().slice(-2000));
    await sleep(500);
  }
}

const freeUrl = async () => `https://127.0.0.1:${await freePort()}`;

/** A certificate for loopback that `ca` signs. Without `ca`, it is an authority itself. */
async function makeCertificate(name, { ca, group, ...dates } = {}) {
  const subject = [{ name: 'commonName', value: name }, ...(group ? [{ name: 'organizationName', value: group }] : [])];
  const extensions = [
    ca
      ? { name: 'subjectAltName', altNames: [{ type: IP_ADDRESS, ip: '127.0.0.1' }] }
      : { name: 'basicConstraints', cA: true },
  ];
  const made = await generate(subject, { keyType: 'ec', algorithm: 'sha256', extensions, ca, ...dates });
  return { cert: made.cert, key: made.private };
}

function startLogged(program, flags, path) {
  mkdirSync(dirname(path), { recursive: true });
  const output = openSync(path, 'a');
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = spawn(locate(program), args, { stdio: ['ignore', output, output] });
  closeSync(output);
  const exited = once(child, 'exit');
  const log = () => read(path);
  return {
    child,
    exited,
    log,
    says: (words, times = 1) => eventually(`${program} says ${words}`, () => log().split(words).length > times),
    stop: (signal = 'SIGTERM') => (child.kill(signal), exited),
  };
}

async function eventually(what, condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `never came true: ${what}`);
    await sleep(200);
  }
}
