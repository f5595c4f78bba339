// A cluster that has been up for a year, and the objects with which a test damages it.
import assert from 'node:assert/strict';
import { analyzeFolder, clusterStatus, collectLogs } from '../../src/index.js';
import { withHeldClock } from './clock.js';
import { startCompute } from './compute-server.js';
import { object, startKube } from './kube-server.js';
import { startFleet } from './ssh-server.js';
import { API } from './world-builder.js';
import { plainCluster } from './worlds.js';

const YEAR = 365 * 24 * 60;
const STATIC_PODS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'];

export const ago = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
export const condition = (type, status, minutes, message) => ({
  type,
  status,
  lastTransitionTime: ago(minutes),
  message,
});

export function runningCluster({ nodes = 6, zones = 'abc' } = {}) {
  const made = plainCluster('a.k8s.local', { nodes, zones });
  const { world, control, workers } = made;
  for (const resource of world.resources) resource.creationTimestamp = ago(YEAR);
  const objects = { namespaces: [object('kube-system'), object('shop')] };
  const add = (list, path, fields) => {
    const added = object(path, fields);
    (objects[list] ??= []).push(added);
    return added;
  };
  for (const machine of [...control, ...workers]) {
    machine.name = machine.instance.name;
    machine.instance.lastStartTimestamp = ago(YEAR);
    machine.node = add('nodes', machine.name, {
      metadata: { labels: { [`node-role.kubernetes.io/${control.includes(machine) ? 'control-plane' : 'node'}`]: '' } },
      spec: {},
      status: { conditions: [condition('Ready', 'True', YEAR)], nodeInfo: { kubeletVersion: 'v1.34.3' } },
    });
  }

  /** `state` is its one container's. A pod in kube-system is critical. */
  function pod(path, machine, { ready = false, state = { running: {} }, since = 50, metadata, spec, status } = {}) {
    const app = path.replace(/^.*\/|-[^-]*$/g, '');
    return add('pods', path, {
      metadata: { labels: { app }, ...metadata },
      spec: {
        nodeName: machine?.name,
        containers: [{ name: app }],
        priorityClassName: path.startsWith('kube-system/') ? 'system-cluster-critical' : undefined,
        ...spec,
      },
      status: {
        phase: state.waiting ? 'Pending' : 'Running',
        conditions: [condition('Ready', ready ? 'True' : 'False', since)],
        containerStatuses: [{ name: app, ready, state }],
        ...status,
      },
    });
  }
  for (const app of STATIC_PODS)
    pod(`kube-system/${app}-x`, control[0], { ready: true, metadata: { labels: { 'k8s-app': app } } });

  return {
    ...{ ...made, objects, add, pod },
    event(kind, path, reason, message, minutes = 1) {
      const { name, namespace } = object(path).metadata;
      const fields = { involvedObject: { kind, name, namespace }, type: 'Warning', reason, message };
      add('events', `${namespace ?? 'kube-system'}/${name}.${reason}`, { ...fields, lastTimestamp: ago(minutes) });
    },
    cordon({ node }, minutes = 45) {
      node.spec = {
        unschedulable: true,
        taints: [{ key: 'node.kubernetes.io/unschedulable', timeAdded: ago(minutes) }],
      };
    },
    fail({ node }) {
      node.status.conditions = [condition('Ready', 'Unknown', 40, 'Kubelet stopped posting node status.')];
    },
    operation({ selfLink, zone }, operationType, minutes, user = 'deployer@example.com') {
      const path = `zones/${zone.split('/').pop()}/operations/operation-${world.resources.length}`;
      world.add('operation', path, { operationType, targetLink: selfLink, insertTime: ago(minutes), user });
    },
    /** Gives the workers a template with another image, and moves these machines to it. */
    roll(moved, minutes = 70) {
      const properties = structuredClone(workers[0].template.properties);
      const sourceImage = `${API}/projects/ubuntu-os-cloud/global/images/ubuntu-new`;
      properties.disks[0].initializeParams.sourceImage = sourceImage;
      const path = 'global/instanceTemplates/nodes-new';
      const template = world.add('instanceTemplate', path, { creationTimestamp: ago(minutes), properties });
      for (const { manager } of workers) manager.instanceTemplate = template.selfLink;
      for (const { instance, disk } of moved) {
        disk.sourceImage = sourceImage;
        instance.creationTimestamp = instance.lastStartTimestamp = ago(60);
        const others = instance.metadata.items.filter(({ key }) => key !== 'instance-template');
        instance.metadata.items = [...others, { key: 'instance-template', value: template.selfLink }];
      }
      return template;
    },
  };
}

/** The environment in which a command finds both of its stand-ins. */
export async function serve(t, { world, objects }, { api, kube } = {}) {
  const [compute, { KUBECONFIG, calls }] = await Promise.all([
    startCompute(t, world, api),
    startKube(t, world.cluster, objects, kube),
  ]);
  return { env: { ...compute.env, KUBECONFIG }, calls };
}

export async function statusOf(t, cluster, { api, kube, ...options } = {}) {
  const { env } = await serve(t, cluster, { api, kube });
  return withHeldClock(() => clusterStatus({ env, ...options }));
}

/** Gives a call that collects into one folder, from no node but the control plane, and analyzes it. */
export async function folderOf(t, { world, objects }, kube) {
  const fleet = await startFleet(t, world);
  const { KUBECONFIG } = await startKube(t, world.cluster, objects, kube);
  const env = { ...fleet.options.env, KUBECONFIG };
  const analyze = async (options) => {
    await withHeldClock(() => collectLogs({ ...fleet.options, env, roles: ['control-plane'], ...options }));
    return analyzeFolder(fleet.dir);
  };
  return { dir: fleet.dir, analyze };
}

export function finding({ findings }, id) {
  const found = findings.find((each) => each.id === id);
  assert.ok(found, `no ${id} among ${findings.map((each) => each.id).join()}`);
  return { ...found, quoted: found.evidence.map(({ text }) => text).join('\n') };
}
