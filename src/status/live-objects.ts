import type { Facts } from '../analyze/rule.js';
import { KubeClient } from '../kubernetes/client.js';
import { listEach } from '../kubernetes/list-each.js';
import type { Missing } from '../model/cluster.js';
import { KUBERNETES_FOLDER } from '../model/manifest.js';
import type { ClusterNode } from '../model/node.js';
import { isTroubled, podOfObject, SYSTEM_NAMESPACE } from '../model/pod.js';
import { nodeOfObject, type KubeObject } from '../model/registered-node.js';
import { OPTIONAL_WAIT_MS } from '../run/optional-reads.js';
import type { Run } from '../run/run.js';
import { withScope } from '../support/deadline.js';
import { formatDuration } from '../support/duration.js';
import { messageOf } from '../support/errors.js';
import { factsOf } from '../net/request-failure.js';

/** For a list whose pages keep coming. */
const LONGEST_LIST_MS = 15_000;

export interface LiveObjects extends Pick<Facts, 'nodeList' | 'pods'> {
  registered: ClusterNode[];
  /** Whether the server was asked, and neither answered nor refused us. */
  isSilent: boolean;
  missing: Missing[];
}

const NOTHING = { registered: [], nodeList: undefined, pods: [], isSilent: false };
export const NOT_ASKED: LiveObjects = {
  ...NOTHING,
  missing: [{ part: 'the API server', reason: 'a recording does not hold it' }],
};

/** The nodes, and the pods that are in trouble. Evidence names the files that `dump --dir` would save them in. */
export async function readLiveObjects({ cluster, env, signal }: Run): Promise<LiveObjects> {
  let client: KubeClient;
  try {
    client = await KubeClient.open(cluster.name, { env, signal, requestTimeoutMs: undefined });
  } catch (error) {
    return { ...NOTHING, missing: [{ part: 'the API server', reason: messageOf(error) }] };
  }

  const [registered, pods]: [ClusterNode[], Facts['pods']] = [[], []];
  const onPod =
    (isSystem: boolean) =>
    (object: KubeObject): void => {
      const pod = podOfObject(object);
      if (isTroubled(pod) && (pod.namespace === SYSTEM_NAMESPACE) === isSystem)
        pods.push({ ...pod, file: `${KUBERNETES_FOLDER}/${pod.namespace}/pods.yaml` });
    };
  // The system's pods are listed by themselves, since the list of all may be too long or forbidden.
  const [nodesError, ...podErrors] = await Promise.all([
    list(client, '/api/v1/nodes', (object) => registered.push(nodeOfObject(object)), signal),
    list(client, `/api/v1/namespaces/${SYSTEM_NAMESPACE}/pods`, onPod(true), signal),
    list(client, '/api/v1/pods', onPod(false), signal),
  ]);
  const parts = ['the list of nodes', `the pods in ${SYSTEM_NAMESPACE}`, 'the other pods'];
  return {
    registered,
    pods,
    nodeList: { file: `${KUBERNETES_FOLDER}/nodes.yaml`, holds: () => !nodesError },
    isSilent: Boolean(nodesError) && registered.length === 0 && ![401, 403].includes(factsOf(nodesError).status ?? 0),
    missing: [nodesError, ...podErrors].flatMap((error, index) =>
      error ? { part: parts[index] ?? '', reason: messageOf(error) } : [],
    ),
  };
}

/** Gives the error that ended the list early, if any did. */
function list(
  client: KubeClient,
  path: string,
  onObject: (object: KubeObject) => void,
  signal: AbortSignal,
): Promise<unknown> {
  const deadline = {
    ms: LONGEST_LIST_MS,
    reason: () => new Error(`the list did not end within ${formatDuration(LONGEST_LIST_MS)}`),
  };
  return withScope({ signal, deadline }, (scoped) =>
    listEach(client, { path, signal: scoped, pageTimeoutMs: OPTIONAL_WAIT_MS }, onObject),
  ).catch((error: unknown) => error);
}
