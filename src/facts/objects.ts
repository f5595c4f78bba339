// Kubernetes objects of any kind, asked for in the same way from a folder and from an API server.
import type { Gap } from '../model/gap.js';
import type { ClusterNode } from '../model/node.js';
import { isTroubled, podOfObject, SIGNS_OF_TROUBLE, SYSTEM_NAMESPACE, type PodState } from '../model/pod.js';
import { nodeOfObject, type KubeObject } from '../model/registered-node.js';

export interface ObjectQuery<T> {
  /** For a report of what was not seen, such as `the list of nodes`. */
  description: string;
  /** Such as `v1` or `apps/v1`. */
  apiVersion: string;
  /** In the plural, such as `deployments`. */
  resource: string;
  /** @default all */
  namespace?: string;
  /** Keeps the little that is needed of an object, or nothing. A list may have too many to keep whole. */
  pick: (object: KubeObject, namespace: string | undefined) => T | undefined;
  /** These only save time. `pick` must still refuse what they would leave out. */
  fieldSelector?: string;
  mentioning?: RegExp;
}

/** `file` is the list's path in a log folder. For a live cluster, it is where `dump --dir` would save it. */
export type InFile<T> = T & { file: string };

export interface ObjectList<T> {
  items: InFile<T>[];
  /** Whether there was a list, and it was read to its end. */
  isWhole: boolean;
  gaps: Gap[];
}

export type ObjectSource = <T>(query: ObjectQuery<T>) => Promise<ObjectList<T>>;

export const NODES: ObjectQuery<{ node: ClusterNode }> = {
  description: 'the list of nodes',
  apiVersion: 'v1',
  resource: 'nodes',
  pick: (object) => ({ node: nodeOfObject(object) }),
};

/** They are listed by themselves, since the list of all pods may be too long or forbidden. */
const SYSTEM_PODS: ObjectQuery<PodState> = {
  description: `the pods in ${SYSTEM_NAMESPACE}`,
  apiVersion: 'v1',
  resource: 'pods',
  namespace: SYSTEM_NAMESPACE,
  pick: (object) => ({ ...podOfObject(object), namespace: SYSTEM_NAMESPACE }),
};

const OTHER_PODS: ObjectQuery<PodState> = {
  description: 'the other pods',
  apiVersion: 'v1',
  resource: 'pods',
  mentioning: SIGNS_OF_TROUBLE,
  pick: (object, namespace = '') => {
    const pod = namespace === SYSTEM_NAMESPACE ? undefined : podOfObject(object);
    return pod && isTroubled(pod) ? { ...pod, namespace } : undefined;
  },
};

export interface ObjectFacts {
  /** All of kube-system's, and the others that are in trouble. */
  pods: InFile<PodState>[];
  /** Whether the list of kube-system's pods was read to its end. */
  hasSystemPods: boolean;
  /** What one of the queries in `Needs` found. */
  objects: <T>(query: ObjectQuery<T>) => InFile<T>[];
}

/** The pods, and whatever else the rules ask for. */
export async function readObjects(
  source: ObjectSource,
  queries: ObjectQuery<unknown>[],
): Promise<ObjectFacts & { gaps: Gap[] }> {
  const [system, others, ...lists] = await Promise.all([
    source(SYSTEM_PODS),
    source(OTHER_PODS),
    ...queries.map(source),
  ]);
  return {
    pods: [...system.items, ...others.items],
    hasSystemPods: system.isWhole,
    objects: <T>(query: ObjectQuery<T>) => {
      const list = lists[queries.indexOf(query)];
      if (!list) throw new Error(`No rule has ${query.description} in its "reads".`);
      return list.items as InFile<T>[];
    },
    gaps: [system, others, ...lists].flatMap(({ gaps }) => gaps),
  };
}

/** As a log folder names its lists: `pods`, or `apps.deployments`. */
export function listNameOf({ apiVersion, resource }: ObjectQuery<unknown>): string {
  return apiVersion.includes('/') ? apiVersion.replace(/\/.*/, `.${resource}`) : resource;
}
