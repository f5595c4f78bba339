import { controlPlaneOf, findCauses, nodeStates } from '../analyze/conclude.js';
import type { Analysis } from '../analyze/finding.js';
import { scanObjectMessages } from '../analyze/object-messages.js';
import type { Facts, ScannedLog } from '../analyze/rule.js';
import { scanLog } from '../analyze/scan/scan-log.js';
import { stillBooting } from '../analyze/unseen.js';
import { readCloudFacts } from '../dump/cloud-facts.js';
import { gapsIn } from '../dump/snapshot.js';
import { errorForGap, takePartialSnapshot } from '../dump/take-snapshot.js';
import type { Missing } from '../model/cluster.js';
import { CONSOLE_FILE } from '../model/manifest.js';
import { isMachine, type ClusterNode, type Machine } from '../model/node.js';
import { joinNodes } from '../model/registered-node.js';
import { optionalRead } from '../run/optional-reads.js';
import type { DumpOptions } from '../run/options.js';
import { withRun, type Run } from '../run/run.js';
import { inBackground } from '../support/deadline.js';
import { DumpError } from '../support/errors.js';
import { compareText, printable } from '../support/text.js';
import { NOT_ASKED, readLiveObjects } from './live-objects.js';

/** The answer is wanted in seconds, so Google is given less time than for a dump. */
export const STATUS_DEFAULTS = { retryForMs: 5000, requestTimeoutMs: 10_000 };
/** Each is up to a megabyte. When more machines than this are broken, they are broken alike. */
const MOST_CONSOLES = 16;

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
  const {
    retryForMs = STATUS_DEFAULTS.retryForMs,
    requestTimeoutMs = STATUS_DEFAULTS.requestTimeoutMs,
    replay,
  } = options;
  return withRun({ ...options, retryForMs, requestTimeoutMs }, async (run) => {
    const { cluster, signal } = run;
    const asking = replay ? Promise.resolve(NOT_ASKED) : inBackground(readLiveObjects(run));
    const snapshot = await takePartialSnapshot(run);
    const [cloud, live] = await Promise.all([
      readCloudFacts(snapshot, run, (reading) => optionalRead(reading, signal)),
      asking,
    ]);
    const nodes = joinNodes([...snapshot.machines, ...snapshot.uncreated], live.registered);
    const [gap] = snapshot.gaps;
    if (nodes.length === 0) throw gap ? errorForGap(gap) : notFound(run);

    const objects = { now: Date.now(), nodes, cloud: { ...cloud, cluster }, nodeList: live.nodeList, pods: live.pods };
    const known = { ...objects, logs: await scanObjectMessages(objects) };
    const consoles = await readConsoles(replay ? [] : suspectsIn(known, live.isSilent), run);
    const facts = { ...known, logs: [...known.logs, ...consoles.logs] };
    const findings = findCauses(facts);
    const machines = nodes.map((node) => describeMachine(node, facts)).sort((a, b) => compareText(a.name, b.name));
    const unseen = new Set(machines.filter(({ joined }) => joined === null).map(({ name }) => name));
    return {
      cluster: cluster.name,
      findings,
      missing: [
        ...gapsIn(snapshot),
        ...live.missing,
        ...stillBooting(facts),
        ...cloud.missing,
        ...consoles.missing,
      ].map(({ part, reason }) => ({ part: printable(part), reason: printable(reason) })),
      nodes: nodeStates(
        machines.map(({ name }) => name),
        findings,
        unseen,
      ),
      machines,
    };
  });
}

/** The machines that have a fault of their own, the control plane first. An API server that is silent puts all of that in doubt. */
function suspectsIn(facts: Facts, isApiSilent: boolean): Machine[] {
  const faults = findCauses(facts).filter(({ id, status }) => status === 'failed' && !id.startsWith('pod-'));
  const named = new Set(faults.flatMap(({ nodes }) => nodes));
  const controlPlane = controlPlaneOf(facts);
  const rank = ({ name }: Machine): number => Number(!controlPlane.has(name));
  return facts.nodes
    .filter(isMachine)
    .filter(({ name, running }) => running && (named.has(name) || (isApiSilent && controlPlane.has(name))))
    .sort((a, b) => rank(a) - rank(b));
}

async function readConsoles(
  suspects: Machine[],
  { compute, signal }: Run,
): Promise<{ logs: ScannedLog[]; missing: Missing[] }> {
  const logs: ScannedLog[] = [];
  const missing = suspects
    .slice(MOST_CONSOLES)
    .map(({ name }) => ({ part: `the console of ${name}`, reason: `only ${MOST_CONSOLES} are read` }));
  const chosen = suspects.slice(0, MOST_CONSOLES);
  const consoles = await Promise.all(
    chosen.map(({ zone, instanceName }) =>
      optionalRead(compute.getUncached({ kind: 'serialPort', location: zone, name: instanceName }, signal), signal),
    ),
  );
  for (const [index, { name }] of chosen.entries()) {
    const serial = consoles[index];
    if (serial instanceof DumpError) missing.push({ part: `the console of ${name}`, reason: serial.message });
    else {
      const scan = await scanLog([Buffer.from(serial?.contents ?? '')], { program: 'kernel', now: Date.now() });
      logs.push({ ...scan, file: `${name}/${CONSOLE_FILE}`, node: name });
    }
  }
  return { logs, missing };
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

function notFound({ cluster: { name, project, region } }: Run): DumpError {
  return new DumpError('CLUSTER_NOT_FOUND', `Cluster ${name} has no machines in ${project}/${region}.`, {
    hint: "Check the cluster's name, its project and its region.",
  });
}
