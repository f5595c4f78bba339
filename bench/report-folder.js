// Lays a case of fixtures/reports out as the log folder that kops would write.
import { NOISE } from './report-noise.js';

const HOSTS = ['control-plane-a', 'control-plane-b', 'node-a', 'node-b', 'node-c'];
const MINUTES = 15;
const STATIC_PODS = [
  'etcd-manager-main',
  'etcd-manager-events',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
];
/** The files that kops takes from the journal, and the program whose lines each holds. */
const PROGRAMS = {
  'containerd.log': 'containerd',
  'docker.log': 'dockerd',
  'journal.log': 'systemd',
  'kern.log': 'kernel',
  'kops-configuration.log': 'nodeup',
  'kubelet.log': 'kubelet',
  'protokube.log': 'protokube',
};

/** The text of each file, by path. With no case, the cluster is healthy. */
export function reportFiles({ role, file, messages = [], objects = [] } = {}) {
  const files = objects.length > 0 ? listFiles(objects) : {};
  const log = (entry) => {
    for (const [path, line] of linesOf(entry)) files[path] = `${files[path] ?? ''}${line}\n`;
  };
  for (let minute = 0; minute < MINUTES; minute++) {
    for (const [index, host] of HOSTS.entries())
      for (const [isOnHost, isAtMinute, name, message] of NOISE)
        if (isOnHost(host) && isAtMinute(minute))
          log({ host, name, time: clock(minute, 10 + index), message: message(minute * 10 + index, host) });
    for (const message of messages) log({ host: `${role}-a`, name: file, time: clock(minute, 30), message });
  }
  return files;
}

const clock = (minute, second) => `10:${String(minute).padStart(2, '0')}:${second}.000123`;

/** A unit's line is bare in its own file, and has the journal's prefix in journal.log and kern.log. */
function linesOf({ host, name, time, message }) {
  const line = message
    .replaceAll('{klog}', `0816 ${time}    4211`)
    .replaceAll('{iso}', `2026-08-16T${time}Z`)
    .replaceAll('{capnslog}', `2026-08-16 ${time}`);
  const path = name.includes('/') ? name : `${host}/${name}`;
  if (!(name in PROGRAMS)) return [[path, line]];

  const journal = `${host}/journal.log`;
  if (name === 'kern.log') return [path, journal].map((each) => [each, `Aug 16 ${time} ${host} kernel: ${line}`]);

  const [, program = PROGRAMS[name], text = line] = /^([a-z_-]+): (.*)/.exec(line) ?? [];
  const inJournal = [journal, `Aug 16 ${time} ${host} ${program}[${program === 'systemd' ? 1 : 4211}]: ${text}`];
  return path === journal ? [inJournal] : [[path, text], inJournal];
}

/** If the API gave a case's objects, it also gave the other nodes and the control plane's pods. */
function listFiles(objects) {
  const isInCase = (host) => objects.some(({ kind, metadata }) => kind === 'Node' && metadata.name === host);
  const nodes = HOSTS.filter((host) => !isInCase(host)).map(readyNode);
  const pods = HOSTS.filter((host) => roleOf(host) === 'control-plane').flatMap(staticPods);
  const lists = {};
  for (const object of [...objects, ...nodes, ...pods]) {
    const path = ['cluster-info', object.metadata.namespace, `${object.kind.toLowerCase()}s.json`];
    (lists[path.filter(Boolean).join('/')] ??= []).push(object);
  }
  return Object.fromEntries(
    Object.entries(lists).map(([path, items]) => [
      path,
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2),
    ]),
  );
}

const roleOf = (host) => host.replace(/-[a-z]$/, '');
const READY = [{ type: 'Ready', status: 'True' }];

const readyNode = (name) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, labels: { [`node-role.kubernetes.io/${roleOf(name)}`]: '' } },
  status: { conditions: READY },
});

const staticPods = (nodeName) =>
  STATIC_PODS.map((app) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: `${app}-${nodeName}`, namespace: 'kube-system', labels: { 'k8s-app': app } },
    spec: { nodeName, priorityClassName: 'system-cluster-critical' },
    status: { phase: 'Running', conditions: READY },
  }));
