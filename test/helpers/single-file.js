// What the shim and the standalone executable must both do, once copied away from the package.
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { parseDump } from '../../src/index.js';
import { refuses, run, succeeds } from './cli.js';
import { kopsData, read, readJson, temporaryFolder } from './files.js';
import { pod, startKube } from './kube-server.js';
import { journal, OUT_OF_MEMORY } from './logs.js';
import { startFleet } from './ssh-server.js';
import { worlds } from './worlds.js';

/** Its PATH has only the real kops, and `folders`. */
export function copyAlone(t, file, name, folders = []) {
  const home = temporaryFolder(t, { 'real/kops': '#!/bin/sh\necho "real $*"' });
  copyFileSync(file, join(home, name));
  const PATH = [join(home, 'real'), ...folders].join(':');
  return (args, env) => run(join(home, name), args, { cwd: home, env: { ...env, PATH } });
}

export function testAsKops(file, folders) {
  test('named kops, it hands other commands over', async (t) => {
    assert.equal((await copyAlone(t, file, 'kops', folders)(['get', 'clusters'])).stdout, 'real get clusters\n');
  });

  test('named kops, it collects with an auth provider, and analyzes on threads', async (t) => {
    // It is stored as it is, and so weighs enough for threads.
    const large = gzipSync(`${'x'.repeat(99)}\n`.repeat(30_000), { level: 0 });
    const files = { 'var/log/kern.log': journal(1, 'kernel', OUT_OF_MEMORY), 'var/log/etcd.log.1.gz': large };
    const { args, env, dir } = await startFleet(t, worlds.minimal(), { files });
    const token = `e30.${btoa(JSON.stringify({ exp: 2 ** 32 }))}.x`;
    const user = { 'auth-provider': { name: 'oidc', config: { 'id-token': token } } };
    const { KUBECONFIG } = await startKube(t, 'minimal.k8s.local', { pods: [pod('shop/web')] }, { user });
    const kops = copyAlone(t, file, 'kops', folders);
    const dump = ['toolbox', ...args, '--k8s-resources', '--strict', '--analyze'];
    assert.deepEqual(parseDump((await succeeds(kops(dump, { ...env, KUBECONFIG }))).stdout), kopsData('minimal'));
    assert.equal(read(dir, 'cluster-info/shop/web/app.log'), 'log of web\n');
    assert.ok(readJson(dir, 'analysis.json').findings.some(({ id }) => id === 'out-of-memory'));
    await refuses(kops(['toolbox', 'dump', '--transport=sdk'], env), /@google-cloud\/compute, which this copy lacks/);
  });
}
