import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { dig, digList, digText, groupBy } from '../../support/collections.js';
import { factsOf } from '../../support/request-failure.js';
import { pathSegment } from '../file-names.js';
import { OutputFile } from '../output-file.js';
import type { StageContext } from './context.js';
import { apiPath } from './discovery.js';
import type { KubeObject } from './list-pages.js';

const LOGS_AT_ONCE = 32;
/** So that one kubelet which hangs cannot take all the slots. */
const LOGS_PER_NODE = 8;
const FAILURES_OF_A_DEAD_KUBELET = 6;

/** One run of one container. */
export interface PodLog {
  namespace: string;
  pod: string;
  container: string;
  previous: boolean;
  node: string;
}

export function logsOf(pod: KubeObject): PodLog[] {
  const both = (parent: string, init: string, main: string): unknown[] => [
    ...digList(pod, parent, init),
    ...digList(pod, parent, main),
  ];
  const statuses = both('status', 'initContainerStatuses', 'containerStatuses');
  const place = {
    namespace: digText(pod, 'metadata', 'namespace') ?? '',
    pod: digText(pod, 'metadata', 'name') ?? '',
    node: digText(pod, 'spec', 'nodeName') ?? '',
  };
  return both('spec', 'initContainers', 'containers').flatMap((spec) => {
    const container = digText(spec, 'name') ?? '';
    const status = statuses.find((each) => dig(each, 'name') === container);
    // Not asking for a previous run that cannot exist halves the requests in a healthy cluster.
    const ranOnlyOnce = !place.node || (dig(status, 'restartCount') === 0 && !dig(status, 'lastState', 'terminated'));
    return (ranOnlyOnce ? [false] : [false, true]).map((previous) => ({ ...place, container, previous }));
  });
}

export async function savePodLogs(logs: PodLog[], context: StageContext): Promise<void> {
  const limit = pLimit(LOGS_AT_ONCE);
  await Promise.all(
    [...groupBy(logs, ({ node }) => node)].map(([node, ofNode]) => saveNodeLogs(node, ofNode, limit, context)),
  );
}

/** After several failures in a row the kubelet is taken for dead, and its other logs are not waited for. */
async function saveNodeLogs(node: string, logs: PodLog[], shared: LimitFunction, context: StageContext): Promise<void> {
  const part = `logs from ${node || 'unscheduled pods'}`;
  const own = pLimit(LOGS_PER_NODE);
  let failuresInARow = 0;
  let lastFailure: unknown;
  const attempt = async (log: PodLog): Promise<void> => {
    const path = logPath(log);
    if (failuresInARow >= FAILURES_OF_A_DEAD_KUBELET) return context.note(part, 'failed', lastFailure, path);
    const progress = { answered: false };
    try {
      const trimmed = await saveLog(log, context, progress, (error) => context.note(part, 'recovered', error));
      if (trimmed) context.note(part, 'trimmed', 'only the end was kept', path);
      else context.record.logs++;
    } catch (error) {
      // 400 is a container that has no such run, and 404 a pod that has gone since it was listed.
      const { status = 0, transient } = factsOf(error);
      if (status !== 400 && status !== 404) context.note(part, 'failed', error, path);
      else if (!log.previous) context.note(part, 'absent', error, path);
      progress.answered ||= status > 0 && !transient;
      lastFailure = error;
    }
    failuresInARow = progress.answered ? 0 : failuresInARow + 1;
  };
  await Promise.all(logs.map((log) => context.track(own(() => shared(() => attempt(log))))));
}

/** Returns whether the log was trimmed. A file is made only once the server has agreed to send one. */
async function saveLog(
  log: PodLog,
  context: StageContext,
  progress: { answered: boolean },
  onRetry: (error: unknown) => void,
): Promise<boolean> {
  const { client, folder, signal, sinceMs, maxFileSize, nodeTimeoutMs } = context;
  const query = {
    container: log.container,
    previous: log.previous || undefined,
    sinceSeconds: sinceMs ? Math.ceil(sinceMs / 1000) : undefined,
  };
  const request = { path: apiPath('v1', 'namespaces', log.namespace, 'pods', log.pod, 'log'), query, signal, onRetry };
  let output: OutputFile | undefined;
  try {
    await client.download(request, nodeTimeoutMs, async (body) => {
      progress.answered = true;
      output = new OutputFile(join(folder, logPath(log)), maxFileSize);
      for await (const chunk of body) output.write(chunk);
    });
  } finally {
    output?.close();
  }
  return output?.trimmed ?? false;
}

function logPath({ namespace, pod, container, previous }: PodLog): string {
  return join(pathSegment(namespace), pathSegment(pod), `${pathSegment(container)}${previous ? '.previous' : ''}.log`);
}
