import type { Gap } from '../model/gap.js';
import type { ClusterNode } from '../model/node.js';
import { CONTROL_PLANE, isControlPlane } from '../model/roles.js';
import { distinct } from '../support/collections.js';
import { DumpError } from '../support/errors.js';
import { abbreviate, compareText } from '../support/text.js';
import type { CollectOptions } from './options.js';

/** In the order of collection. */
const RANKS = ['control plane', 'unregistered', 'not ready', 'ready'] as const;

export type Filters = Pick<CollectOptions, 'nodes' | 'instanceGroups' | 'roles'>;

/** For each filter: its flag, and the values by which a node can be chosen. */
const FILTERS: Record<keyof Filters, [flag: string, valuesOf: (node: ClusterNode) => (string | undefined)[]]> = {
  nodes: ['--node', (node) => [node.name, node.instanceName, node.publicAddress, node.privateAddress]],
  instanceGroups: ['--instance-group', ({ instanceGroup }) => [instanceGroup]],
  roles: ['--role', ({ roles }) => (roles.includes('master') ? [CONTROL_PLANE, ...roles] : roles)],
};

export function inKopsOrder(nodes: readonly ClusterNode[]): ClusterNode[] {
  const turn = (node: ClusterNode): number => RANKS.indexOf(rankOf(node));
  return nodes.toSorted((a, b) => turn(a) - turn(b) || compareText(a.name, b.name));
}

/**
 * The nodes that pass every filter, and each value that no node has. Filters that leave nothing are a mistake,
 * unless the nodes that they name may be among those that could not be listed.
 */
export function filterNodes(
  nodes: ClusterNode[],
  filters: Filters,
  areAllKnown: boolean,
): { matching: ClusterNode[]; unmatched: Gap[] } {
  let matching = nodes;
  const unmatched = (Object.keys(FILTERS) as (keyof Filters)[]).flatMap((key) => {
    const [flag, valuesOf] = FILTERS[key];
    const wanted = filters[key] ?? [];
    if (wanted.length === 0) return [];
    matching = matching.filter((node) => valuesOf(node).some((value) => value && wanted.includes(value)));
    const all = new Set(nodes.flatMap(valuesOf));
    const known = distinct(nodes.map((node) => valuesOf(node)[0]));
    return wanted.filter((value) => !all.has(value)).map((value) => ({ filter: `${flag} ${value}`, known }));
  });
  if (matching.length === 0 && nodes.length > 0 && areAllKnown) {
    const [first] = unmatched;
    throw new DumpError('USAGE', `No node matches ${first?.filter ?? 'all of --node, --instance-group and --role'}.`, {
      hint: first ? `There are: ${abbreviate(first.known, 10) || 'none'}.` : 'A node must pass each of them. Drop one.',
    });
  }
  return {
    matching,
    unmatched: unmatched.map(({ filter }) => ({ part: filter, reason: 'no node matches' })),
  };
}

/** The control plane is never dropped. If there is room for any worker, one that did register is among them. */
export function capNodes(nodes: ClusterNode[], maxNodes: number): Set<ClusterNode> {
  const controlPlane = nodes.filter((node) => rankOf(node) === 'control plane');
  const workers = nodes.filter((node) => rankOf(node) !== 'control plane');
  const chosen = workers.slice(0, Math.max(maxNodes - controlPlane.length, 0));
  const registered = workers.find(({ registration }) => registration);
  if (registered && chosen.length > 0 && !chosen.includes(registered)) chosen.splice(-1, 1, registered);
  return new Set([...controlPlane, ...chosen]);
}

function rankOf({ roles, registration }: ClusterNode): (typeof RANKS)[number] {
  if (isControlPlane(roles)) return 'control plane';
  return !registration ? 'unregistered' : registration.ready ? 'ready' : 'not ready';
}
