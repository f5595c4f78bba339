// `npm run bench:collect [-- WORD...]`: times --dir against OpenSSH and a real Kubernetes API server.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { CLI } from '../test/helpers/cli.js';
import { startCompute } from '../test/helpers/compute-server.js';
import { readJson, temporaryFolder } from '../test/helpers/files.js';
import { startKubernetes, startOpenSsh } from '../test/helpers/real-programs.js';
import { addressesOf } from '../test/helpers/ssh-server.js';
import { plainCluster } from '../test/helpers/worlds.js';
import { describe, measure, race, runCases } from './measure.js';

/** Nodes that each have `logs` files of `megabytes`. They are sparse, so the server's disk plays no part. */
async function startNodes(t, { nodes, logs = 0, megabytes = 0, external = true }) {
  const { world, net } = plainCluster('bench.k8s.local', { nodes: nodes - 1, external });
  if (!external) world.group('bastions', { net, role: 'bastion' });
  const paths = Array.from({ length: logs }, (_, index) => `var/log/kube-apiserver.log.${index}`);
  const ssh = await startOpenSsh(t, addressesOf(world), {
    files: Object.fromEntries(paths.map((path) => [path, ''])),
    settings: ['MaxStartups 100'],
  });
  for (const path of paths) truncateSync(join(ssh.root, path), megabytes * 1e6);
  const [{ env }, dir] = [await startCompute(t, world), join(temporaryFolder(t), 'out')];
  const collect = (args = [], more = {}) => {
    rmSync(dir, { recursive: true, force: true });
    execFileSync('sync');
    return measure([CLI, 'dump', '--dir', dir, '--node-dump-timeout=10m', ...ssh.args, ...args], { ...env, ...more });
  };
  return { ...ssh, dir, collect };
}

async function oneLargeLog(t) {
  const megabytes = 2000;
  const { collect, dir, key, port, user } = await startNodes(t, { nodes: 1, logs: 1, megabytes });
  const sshCat = (cipher) => async () => {
    const path = join(dir, 'by-ssh');
    rmSync(path, { force: true });
    execFileSync('sync');
    const [file, started] = [openSync(path, 'w'), performance.now()];
    const options = [
      '-F',
      'none',
      '-o',
      'StrictHostKeyChecking=no',
      '-o',
      'UserKnownHostsFile=/dev/null',
      '-i',
      key,
      '-p',
      port,
      '-c',
      cipher,
    ];
    await once(
      spawn('ssh', [...options, `${user}@127.34.0.3`, 'cat /var/log/kube-apiserver.log.0'], {
        stdio: ['ignore', file, 'ignore'],
      }),
      'close',
    );
    closeSync(file);
    if (statSync(path).size !== megabytes * 1e6) throw new Error('ssh did not copy the log');
    return { seconds: (performance.now() - started) / 1000 };
  };
  const [ours, chacha, aes] = await race([
    () => collect(['--strict']),
    sshCat('chacha20-poly1305@openssh.com'),
    sshCat('aes128-gcm@openssh.com'),
  ]);
  const rate = ({ seconds }) => `${(megabytes / seconds).toFixed(0)} MB/s`;
  return `${rate(ours)} (${describe(ours)}); ssh HOST cat ${rate(chacha)} with its default cipher, ${rate(aes)} with ours`;
}

const manyLargeLogs = (external) => async (t) => {
  const { collect } = await startNodes(t, { nodes: 16, logs: 3, megabytes: 100, external });
  const kubeconfig = (await startKubernetes(t, 'bench.k8s.local')).kubeconfig('admin');
  return describe((await race([() => collect(['--strict'], { KUBECONFIG: kubeconfig })]))[0]);
};

async function manyPods(t) {
  const [{ collect, dir }, { create, addNode, kubeconfig }] = [
    await startNodes(t, { nodes: 1 }),
    await startKubernetes(t, 'bench.k8s.local'),
  ];
  const times = (count, make) => pLimit(16).map(Array(count).keys(), make);
  await times(100, (index) => addNode(`node-${index}`));
  await times(200, (index) => create('/api/v1/namespaces', { metadata: { name: `team-${index}` } }));
  const env = Array.from({ length: 20 }, (_, index) => ({
    name: `SETTING_${index}`,
    value: `value ${index} `.repeat(8),
  }));
  const podFor = (index) => ({
    metadata: { name: `pod-${index}` },
    spec: { nodeName: `node-${index % 100}`, containers: [{ name: 'app', image: 'app', env }] },
  });
  await times(10_000, (index) => create(`/api/v1/namespaces/team-${index % 200}/pods`, podFor(index)));
  const [figures] = await race([
    () => collect(['--k8s-resources', '--max-nodes=0', '--strict'], { KUBECONFIG: kubeconfig('admin') }),
  ]);
  const { lists, logs } = readJson(dir, 'manifest.json').kubernetes;
  return `${describe(figures)}; ${lists} lists, ${logs} logs`;
}

await runCases({
  'one log of 2 GB': oneLargeLog,
  '16 public nodes with 300 MB each': manyLargeLogs(true),
  '16 private nodes with 300 MB each': manyLargeLogs(false),
  '10,000 pods in 200 namespaces': manyPods,
});
