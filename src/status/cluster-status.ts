import { conclude } from '../diagnose/conclude.js';
import { findCauses, needsOf } from '../diagnose/diagnose.js';
import type { Analysis } from '../diagnose/finding.js';
import type { Facts } from '../facts/facts.js';
import { readConsoles } from '../facts/live-consoles.js';
import { readLiveFacts } from '../facts/live-facts.js';
import { controlPlaneOf } from '../facts/nodes.js';
import { isMachine, type ClusterNode, type Machine } from '../model/node.js';
import { CLUSTER_RULES } from '../rules/index.js';
import type { DumpOptions } from '../run/options.js';
import { withRun } from '../run/run.js';
import { compareText } from '../support/text.js';

/** The answer is wanted in seconds, so Google is given less time than for a dump. */
export const STATUS_DEFAULTS = { retryForMs: 5000, requestTimeoutMs: 10_000 };

export interface MachineStatus {
  name: string;
  /** The kops instance group, or else the managed group. */
  group: string | null;
  zone: string | null;
  /** Compute's status, such as `RUNNING`. `ABSENT` for a member that does not exist, and `null` for a node in no group. */
  state: string | null;
  /** These two are `null` where the API server did not say. */
  joined: boolean | null;
  ready: boolean | null;
}

export interface ClusterStatus extends Analysis {
  machines: MachineStatus[];
}

/**
 * Says what is broken in a live cluster, from Compute, the API server and the consoles of the suspect machines.
 * It uses no SSH. `retryForMs` defaults to 5 s, and `requestTimeoutMs` to 10 s.
 * @throws {DumpError} if neither source knows any machine.
 */
export function clusterStatus(options: DumpOptions = {}): Promise<ClusterStatus> {
  const { retryForMs = STATUS_DEFAULTS.retryForMs, requestTimeoutMs = STATUS_DEFAULTS.requestTimeoutMs } = options;
  const isReplay = Boolean(options.replay);
  return withRun({ ...options, retryForMs, requestTimeoutMs }, async (run) => {
    const needs = needsOf(CLUSTER_RULES);
    const live = await readLiveFacts(run, needs, { isReplay });
    const consoles = await readConsoles(isReplay ? [] : suspectsIn(live.facts, live.isApiSilent), run, needs);
    const facts = { ...live.facts, logs: [...live.facts.logs, ...consoles.logs] };
    const machines = facts.nodes
      .map((node) => describeMachine(node, facts))
      .sort((a, b) => compareText(a.name, b.name));
    const unseenNodes = new Set(machines.filter(({ joined }) => joined === null).map(({ name }) => name));
    const gaps = [...live.gaps, ...consoles.gaps];
    return { ...conclude(findCauses(CLUSTER_RULES, facts), { facts, gaps, unseenNodes }), machines };
  });
}

/** The machines that have a fault of their own, the control plane first. An API server that is silent puts all of that in doubt. */
function suspectsIn(facts: Facts, isApiSilent: boolean): Machine[] {
  const faults = findCauses(CLUSTER_RULES, facts).filter(
    ({ status, subject }) => status === 'failed' && subject?.kind === 'nodes',
  );
  const named = new Set(faults.flatMap(({ nodes }) => nodes));
  const controlPlane = controlPlaneOf(facts);
  const rank = ({ name }: Machine): number => Number(!controlPlane.has(name));
  return facts.nodes
    .filter(isMachine)
    .filter(({ name, running }) => running && (named.has(name) || (isApiSilent && controlPlane.has(name))))
    .sort((a, b) => rank(a) - rank(b));
}

function describeMachine(node: ClusterNode, { nodeList }: Facts): MachineStatus {
  const { name, zone = null, instanceGroup, membership, instance, registration } = node;
  const unregistered = nodeList?.holds(node) ? false : null;
  return {
    name,
    group: instanceGroup ?? membership?.group ?? null,
    zone,
    state: instance?.status ?? (membership ? 'ABSENT' : null),
    joined: registration ? true : unregistered,
    ready: registration?.ready ?? unregistered,
  };
}
