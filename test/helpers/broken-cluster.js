// The README's demo: an old machine still holds etcd's disk, so the control plane and then the workers never come up.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { clusterStatus } from '../../src/index.js';
import { startCompute } from './compute-server.js';
import { writeFiles } from './files.js';
import { during, journal, klog, NO_CONTROLLER, NO_ETCD } from './logs.js';
import { plainCluster } from './worlds.js';

const DISK = 'a-etcd-main-demo-k8s-local';

const boot = (host) =>
  [
    journal(13, 'kernel', 'Linux version 6.8.0-1015-gcp', host),
    journal(13.2, 'systemd', 'Reached target multi-user.target - Multi-User System.', host),
    journal(13.4, 'systemd', 'Starting kops-configuration.service - Run kOps bootstrap (nodeup)...', host),
  ].join('');

const controlPlaneLogs = (host) => ({
  'journal.log': boot(host) + journal(14, 'nodeup', 'success', host),
  'etcd.log':
    klog(15, 'I main.go:310] Mounting available etcd volumes matching tags [k8s-io-etcd-main]') +
    during(15, 38, (minute) =>
      [
        `I mounter.go:294] Trying to mount master volume: "${DISK}"`,
        `W mounter.go:300] Error attaching volume "${DISK}": the disk is already being used by 'control-plane-old'`,
        'I boot.go:49] waiting for volumes',
      ]
        .map((message) => klog(minute + 0.1, message))
        .join(''),
    ),
  'kube-apiserver.log': during(
    16,
    38,
    (minute) => klog(minute, 'I server.go:149] Version: v1.33.4') + klog(minute + 0.4, NO_ETCD),
  ),
});

const workerLogs = (host) => ({
  'journal.log': boot(host) + during(14, 38, (minute) => journal(minute, 'nodeup', klog(minute, NO_CONTROLLER), host)),
});

export async function writeBrokenCluster(t, dir, nodes = 4) {
  const { world, control, workers } = plainCluster('demo.k8s.local', { nodes });
  world.unhealthy = control.map(({ instance }) => instance.selfLink);
  world.add('targetPool', 'regions/us-central1/targetPools/api-demo-k8s-local', { instances: world.unhealthy });
  for (const machine of [...control, ...workers]) {
    const { name, networkInterfaces } = machine.instance;
    const logs = control.includes(machine) ? controlPlaneLogs(name) : workerLogs(name);
    writeFiles(join(dir, networkInterfaces[0].accessConfigs[0].natIP), logs);
  }
  const record = join(dir, 'cloud.json');
  await clusterStatus({ ...(await startCompute(t, world)), record, redact: true });
  chmodSync(record, 0o644);
}
