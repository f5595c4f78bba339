// The folder of a cluster in a rolling update, whose new image has a container runtime that does not start.
import { join } from 'node:path';
import { clusterStatus } from '../../src/index.js';
import { writeFiles } from './files.js';
import { listOf } from './logs.js';
import { ago, condition, runningCluster, serve } from './running-cluster.js';

const ERROR = 'containerd: failed to load TOML: /etc/containerd/config.toml: invalid plugin key URI "cri"';

/** One line each `every` minutes, from `from` minutes ago until now. */
function repeat(host, from, every, ...lines) {
  const turns = Array.from({ length: Math.floor(from / every) + 1 }, (_, turn) => from - turn * every);
  return turns.flatMap((minutes) =>
    lines.map(([program, text]) => [minutes, `${ago(minutes)} ${host} ${program}[812]: ${text}\n`]),
  );
}

const inOrder = (...lines) =>
  lines
    .flat()
    .sort(([a], [b]) => b - a)
    .map(([, line]) => line)
    .join('');

const healthyLog = (host, place, from = 120) =>
  inOrder(
    repeat(host, from, 1, ['kubelet', '"SyncLoop (PLEG): event for pod" pod="shop/web"']),
    repeat(host, from - place, 7 + (place % 5), ['kubelet', '"Probe failed" pod="shop/web" output="timed out"']),
  );

const brokenLog = (host, from, error) =>
  inOrder(
    repeat(host, from, 500, ['kernel', 'Linux version 6.17.0-1004-gcp'], ['nodeup', 'success']),
    repeat(
      host,
      from - 1,
      0.5,
      ['containerd', error],
      ['systemd', 'containerd.service: Main process exited, code=exited, status=1/FAILURE'],
      ['kubelet', '"Skipping pod synchronization" err="container runtime is down"'],
    ),
  );

/** Every other worker is new, and broken. */
export async function writeBadUpdate(t, dir, { nodes = 6, error = ERROR } = {}) {
  const cluster = runningCluster({ nodes });
  const { control, workers, objects } = cluster;
  const moved = workers.filter((_, place) => place % 2);
  cluster.roll(moved);
  cluster.operation(workers[0].manager, 'compute.instanceGroupManagers.setInstanceTemplate', 69);
  for (const [place, machine] of [...control, ...workers].entries()) {
    const [isNew, started] = [moved.includes(machine), 62 - 2 * (place % 8)];
    if (isNew) {
      machine.instance.creationTimestamp = machine.instance.lastStartTimestamp = ago(started);
      machine.node.status.conditions = [
        condition('Ready', 'Unknown', started - 2, 'Kubelet stopped posting node status.'),
      ];
    }
    const log = isNew ? brokenLog(machine.name, started, error) : healthyLog(machine.name, place % 9);
    writeFiles(dir, { [`${machine.name}/journal.log`]: log });
  }
  writeFiles(dir, {
    'cluster-info/nodes.json': listOf('Node', objects.nodes),
    'cluster-info/kube-system/pods.json': listOf('Pod', objects.pods),
  });
  await clusterStatus({ ...(await serve(t, cluster)), record: join(dir, 'cloud.json'), redact: true });
  return { moved: moved.map(({ name }) => name) };
}
