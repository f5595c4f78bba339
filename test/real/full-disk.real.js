import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openLogFolder } from '../../src/index.js';
import { CLI, run } from '../helpers/cli.js';
import { temporaryFolder } from '../helpers/files.js';
import { object, startKube } from '../helpers/kube-server.js';
import { startFleet } from '../helpers/ssh-server.js';
import { worlds } from '../helpers/worlds.js';

/** The small disk exists only for this script, which therefore copies out what is on it. */
const ON_A_SMALL_DISK =
  'mount -t tmpfs -o size=$SIZE none $DISK && "$@" --dir $DISK; code=$?; cp -r $DISK/. $COPY; exit $code';

for (const size of ['256k', '4m']) {
  test(`on a disk of ${size} that fills, the run says so and its manifest is true`, async (t) => {
    const { args, env } = await startFleet(t, worlds.minimal(), { files: { 'var/log/etcd.log': 'x'.repeat(5e6) } });
    const configmaps = ['a', 'b', 'c'].map((name) => object(`shop/${name}`, { data: { text: 'x'.repeat(2e6) } }));
    const { KUBECONFIG } = await startKube(t, 'minimal.k8s.local', { configmaps }, { pageSize: 1 });
    const places = { SIZE: size, DISK: temporaryFolder(t), COPY: temporaryFolder(t) };
    const command = ['sh', '-c', ON_A_SMALL_DISK, '-', process.execPath, CLI, ...args, '--k8s-resources'];
    const { code, stderr } = await run('unshare', ['-rm', ...command], { env: { ...env, ...places, KUBECONFIG } });
    assert.match(stderr, /The disk that holds \S+ is full/);

    const { manifest } = await openLogFolder(places.COPY);
    assert.deepEqual([code, manifest.status], [1, 'finished']);
    for (const { folder, files, outcome } of manifest.nodes) {
      assert.deepEqual(
        [outcome, files.find(({ name }) => name === 'etcd.log').error],
        ['incomplete', 'the disk is full'],
      );
      for (const file of files.filter(({ whole }) => whole))
        assert.equal(statSync(join(places.COPY, folder, file.name)).size, file.size);
    }
    const { reason, paths } = manifest.kubernetes.problems.find(({ part }) => part === 'list configmaps');
    assert.deepEqual([reason, paths.includes('shop/configmaps.yaml')], ['the disk is full', true]);
  });
}
