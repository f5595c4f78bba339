// Reads what the rules need from Compute and from the API server.
import { readCloudFacts } from '../dump/cloud-facts.js';
import { gapsIn } from '../dump/snapshot.js';
import { errorForGap, takePartialSnapshot } from '../dump/take-snapshot.js';
import { KubeClient } from '../kubernetes/client.js';
import { gapFromError, type Gap } from '../model/gap.js';
import { KUBERNETES_FOLDER } from '../model/manifest.js';
import type { ClusterNode } from '../model/node.js';
import { joinNodes } from '../model/registered-node.js';
import { factsOf } from '../net/request-failure.js';
import { optionalRead } from '../run/optional-reads.js';
import type { Run } from '../run/run.js';
import { inBackground } from '../support/deadline.js';
import { DumpError } from '../support/errors.js';
import type { Facts, Needs } from './facts.js';
import { listLive } from './live-objects.js';
import { scanObjectMessages } from './object-messages.js';
import { NODES, readObjects, type ObjectFacts } from './objects.js';

const API_SERVER = 'the API server';

export interface LiveFacts {
  facts: Facts;
  gaps: Gap[];
  /** Whether the API server was asked, and neither answered nor refused us. */
  isApiSilent: boolean;
}

type ApiFacts = ObjectFacts &
  Pick<Facts, 'nodeList'> & { gaps: Gap[]; registered: ClusterNode[]; isApiSilent: boolean };

/** @throws {DumpError} if neither source knows any machine. */
export async function readLiveFacts(run: Run, needs: Needs, { isReplay }: { isReplay: boolean }): Promise<LiveFacts> {
  const { cluster, signal } = run;
  const asking = isReplay
    ? withoutApi({ part: API_SERVER, reason: 'a recording does not hold it' }, needs)
    : inBackground(askApi(run, needs));
  const snapshot = await takePartialSnapshot(run);
  const [cloud, { registered, isApiSilent, gaps, ...objects }] = await Promise.all([
    readCloudFacts(snapshot, run, (reading) => optionalRead(reading, signal)),
    asking,
  ]);
  const nodes = joinNodes([...snapshot.machines, ...snapshot.uncreated], registered);
  const [gap] = snapshot.gaps;
  if (nodes.length === 0) throw gap ? errorForGap(gap) : notFound(run);

  const known = { ...objects, now: Date.now(), cluster, nodes, cloud };
  return {
    facts: { ...known, logs: scanObjectMessages(known, needs) },
    gaps: [...gapsIn(snapshot), ...gaps, ...cloud.missing],
    isApiSilent,
  };
}

async function askApi({ cluster, env, signal }: Run, needs: Needs): Promise<ApiFacts> {
  let client: KubeClient;
  try {
    client = await KubeClient.open(cluster.name, { env, signal, requestTimeoutMs: undefined });
  } catch (error) {
    return withoutApi(gapFromError(API_SERVER, error), needs);
  }
  const [{ items, isWhole, gaps, error }, objects] = await Promise.all([
    listLive(client, NODES, signal),
    readObjects((query) => listLive(client, query, signal), needs.queries),
  ]);
  return {
    ...objects,
    registered: items.map(({ node }) => node),
    nodeList: { file: `${KUBERNETES_FOLDER}/nodes.yaml`, isWhole, holds: () => isWhole },
    isApiSilent: !isWhole && items.length === 0 && ![401, 403].includes(factsOf(error).status ?? 0),
    gaps: [...gaps, ...objects.gaps],
  };
}

async function withoutApi(gap: Gap, { queries }: Needs): Promise<ApiFacts> {
  const objects = await readObjects(() => Promise.resolve({ items: [], isWhole: false, gaps: [] }), queries);
  return { ...objects, registered: [], nodeList: undefined, isApiSilent: false, gaps: [gap] };
}

function notFound({ cluster: { name, project, region } }: Run): DumpError {
  return new DumpError('CLUSTER_NOT_FOUND', `Cluster ${name} has no machines in ${project}/${region}.`, {
    hint: "Check the cluster's name, its project and its region.",
  });
}
