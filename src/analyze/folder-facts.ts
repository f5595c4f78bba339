// Reads what the rules need from a log folder.
import { readCloudFacts } from '../dump/cloud-facts.js';
import { gapsIn } from '../dump/snapshot.js';
import { takePartialSnapshot } from '../dump/take-snapshot.js';
import type { FolderFile, FolderNode, LogFolder } from '../folder/reader.js';
import type { Missing } from '../model/cluster.js';
import { CLOUD_FILE, MANIFEST_FILE } from '../model/manifest.js';
import type { ClusterNode } from '../model/node.js';
import { isTroubled, podOfObject, SIGNS_OF_TROUBLE, SYSTEM_NAMESPACE } from '../model/pod.js';
import { joinNodes, nodeOfObject, type KubeObject } from '../model/registered-node.js';
import { withRun } from '../run/run.js';
import { groupBy } from '../support/collections.js';
import { inBackground } from '../support/deadline.js';
import { expectedFailure } from '../support/errors.js';
import { programOf } from './log-series.js';
import { scanObjectMessages } from './object-messages.js';
import type { Facts, ScannedLog } from './rule.js';
import { scanFiles } from './scan/scan-files.js';

export interface FolderFacts {
  facts: Facts;
  /** What turned out to be unreadable. */
  missing: Missing[];
  /** Each node's logs that are not empty, by its name in `facts`. */
  logsByNode: Map<string, FolderFile[]>;
}

interface Reading {
  folder: LogFolder;
  missing: Missing[];
  signal: AbortSignal;
}

export async function readFolderFacts(folder: LogFolder, signal: AbortSignal): Promise<FolderFacts> {
  const reading: Reading = { folder, missing: [], signal };
  const now = Date.parse(folder.manifest?.startedAt ?? '') || Date.now();
  // A workload may log anything at all, and none of it is the cluster's fault.
  const podLogs = folder.podLogs.filter(({ namespace }) => namespace === SYSTEM_NAMESPACE);
  const files = [...folder.nodes.flatMap((node) => node.files), ...podLogs].filter(isLog);
  const tasks = files.map(({ path, size }) => ({ dir: folder.dir, path, size, program: programOf(path), now }));
  const scanning = inBackground(scanFiles(tasks, signal));

  const { cloud, members } = await readCloud(reading);
  const { registered, nodeList } = await readRegistered(reading);
  const { nodes, names } = matchFolders(joinNodes(members, registered), folder.nodes);
  const { pods, nodeOfPod } = await readPods(reading, podLogs.length > 0);

  const logsByNode = new Map(
    [...groupBy(folder.nodes, (node) => names.get(node) ?? node.name)].map(([name, own]) => [
      name,
      own.flatMap((node) => node.files).filter(isLog),
    ]),
  );
  const owners = new Map<string, string | undefined>(podLogs.map(({ path, pod }) => [path, nodeOfPod.get(pod)]));
  for (const [name, ofNode] of logsByNode) for (const { path } of ofNode) owners.set(path, name);
  const scans = await scanning;
  const logs = tasks.map((task): ScannedLog => ({
    traces: [],
    ...scans.get(task),
    file: task.path,
    node: owners.get(task.path),
  }));
  for (const { file, problem } of logs) if (problem) reading.missing.push({ part: file, reason: problem });

  const objects = { now, nodes, cloud, nodeList, pods };
  return {
    facts: { ...objects, logs: [...logs, ...(await scanObjectMessages(objects))] },
    missing: reading.missing,
    logsByNode,
  };
}

function isLog({ kind, size }: FolderFile): boolean {
  return kind !== 'state' && size > 0;
}

async function readCloud({
  folder,
  missing,
  signal,
}: Reading): Promise<Pick<Facts, 'cloud'> & { members: ClusterNode[] }> {
  try {
    if (folder.hasRecording) {
      return await withRun({ replay: folder.dir, env: {}, signal }, async (run) => {
        const snapshot = await takePartialSnapshot(run);
        const cloud = await readCloudFacts(snapshot, run);
        missing.push(...gapsIn(snapshot), ...cloud.missing);
        return { cloud: { ...cloud, cluster: run.cluster }, members: [...snapshot.machines, ...snapshot.uncreated] };
      });
    }
    missing.push({ part: 'the cloud', reason: `the folder has no ${CLOUD_FILE}` });
  } catch (error) {
    missing.push({ part: 'the cloud', reason: expectedFailure(error).message });
  }
  const members = (folder.manifest?.neverCreated ?? []).map(({ name, zone, group, errors }) => ({
    ...{ name, instanceName: name, zone, roles: [], running: false },
    membership: { group, errors, currentAction: undefined, instanceStatus: undefined },
  }));
  return { cloud: undefined, members };
}

/** From the saved list, unless the collection has noted the same of each node more lately. */
async function readRegistered(reading: Reading): Promise<Pick<Facts, 'nodeList'> & { registered: ClusterNode[] }> {
  const { folder, missing } = reading;
  const registered: ClusterNode[] = [];
  const list = folder.lists.find(({ resource, namespace }) => resource === 'nodes' && !namespace);
  const records = folder.nodes.flatMap(({ record }) => (record?.registration ? record : []));
  const areAllNew = records.length === folder.nodes.length && records.every(({ fromRunAt }) => !fromRunAt);
  if (list && !(folder.manifest?.kubernetes?.fromRunAt && areAllNew)) {
    const isWhole = await readList(reading, list, (object) => registered.push(nodeOfObject(object)));
    return { registered, nodeList: { file: list.path, holds: () => isWhole } };
  }
  if (records.length === 0) missing.push({ part: 'the list of nodes', reason: 'it was not collected' });
  for (const { name, registration } of records.filter((record) => record.registration !== 'absent'))
    registered.push({ ...nodeOfObject({ metadata: { name } }), registration: { ready: registration === 'ready' } });
  const absent = new Set(records.filter(({ registration }) => registration === 'absent').map(({ name }) => name));
  return { registered, nodeList: { file: MANIFEST_FILE, holds: ({ name }) => absent.has(name) } };
}

/** kops names an unregistered node's folder by its address. A folder that matches no node is one of its own. */
function matchFolders(
  known: ClusterNode[],
  folders: FolderNode[],
): { nodes: ClusterNode[]; names: Map<FolderNode, string> } {
  const byAlias = new Map(
    (['privateAddress', 'publicAddress', 'instanceName', 'name'] as const).flatMap((key) =>
      known.map((node) => [node[key], node.name] as const),
    ),
  );
  const strangers = folders
    .filter(({ name }) => !byAlias.has(name))
    .map(({ name }) => ({ name, instanceName: name, zone: undefined, roles: [], running: true }));
  return {
    nodes: [...known, ...strangers],
    names: new Map(folders.map((each) => [each, byAlias.get(each.name) ?? each.name])),
  };
}

async function readPods(
  reading: Reading,
  needsNodes: boolean,
): Promise<Pick<Facts, 'pods'> & { nodeOfPod: Map<string, string | undefined> }> {
  const pods: Facts['pods'] = [];
  const nodeOfPod = new Map<string, string | undefined>();
  const lists = reading.folder.lists.filter(({ resource }) => resource === 'pods');
  if (lists.length === 0)
    reading.missing.push({ part: 'the pods', reason: 'they were not collected, which takes --k8s-resources' });
  for (const list of lists) {
    const readsAll = needsNodes && list.namespace === SYSTEM_NAMESPACE;
    const onPod = (object: KubeObject): void => {
      const pod = podOfObject(object);
      if (readsAll) nodeOfPod.set(pod.name, pod.node);
      if (isTroubled(pod)) pods.push({ ...pod, namespace: pod.namespace || (list.namespace ?? ''), file: list.path });
    };
    await readList(reading, list, onPod, readsAll ? undefined : SIGNS_OF_TROUBLE);
  }
  return { pods, nodeOfPod };
}

/** Returns whether the list was whole. */
async function readList(
  { folder, missing, signal }: Reading,
  list: LogFolder['lists'][number],
  onObject: (object: KubeObject) => void,
  mentioning?: RegExp,
): Promise<boolean> {
  try {
    for await (const object of folder.objects(list, mentioning)) {
      signal.throwIfAborted();
      onObject(object);
    }
    return true;
  } catch (error) {
    missing.push({ part: list.path, reason: expectedFailure(error).message });
    return false;
  }
}
