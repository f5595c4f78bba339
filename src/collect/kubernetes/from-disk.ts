// Takes the system pods' logs from the nodes' disks, where the API server has not given them.
import { join } from 'node:path';
import pLimit from 'p-limit';
import { hasFailed, reasonFor } from '../../folder/failures.js';
import { KUBERNETES_FOLDER, type KubernetesProblem, type KubernetesRecord } from '../../model/manifest.js';
import type { ClusterNode } from '../../model/node.js';
import { SYSTEM_NAMESPACE } from '../../model/pod.js';
import { decodeCriLog } from '../../remote/cri-log.js';
import { readOutput, saveCapture, type NodeJob, type SaveLog } from '../../remote/node-job.js';
import { withNodeSession } from '../../remote/node-session.js';
import { POD_FILES, podCaptures } from '../../remote/pod-files.js';
import { parseListing } from '../../remote/search.js';
import { messageOf } from '../../support/errors.js';
import type { Sink } from '../../support/sink.js';
import { printable } from '../../support/text.js';
import type { NodeStage } from '../collect-nodes.js';
import { logPath } from './pod-logs.js';
import type { KubernetesResult } from './stage.js';

/** `nodes` are those that could be logged in to. */
export async function addLogsFromDisk(
  { record, systemLogs }: KubernetesResult,
  nodes: ClusterNode[],
  { writer, connect, limits, concurrency, signal }: NodeStage,
): Promise<KubernetesRecord> {
  const since = limits.sinceMs ? Date.now() - limits.sinceMs : undefined;
  const save: SaveLog = (path, fill) =>
    writer.saveLog(join(KUBERNETES_FOLDER, path), async (begin) => {
      let decoder: Sink | undefined;
      await fill(() => (decoder = decodeCriLog(begin(), since)).write).finally(() => decoder?.end());
    });

  const fromNode = async (
    node: ClusterNode,
  ): Promise<{ node: string; paths: string[]; problems: KubernetesProblem[] }> => {
    const [paths, problems]: [string[], KubernetesProblem[]] = [[], []];
    const note = (status: KubernetesProblem['status'], reason: string, ...affected: string[]): void =>
      void problems.push({ part: printable(`logs from the disk of ${node.name}`), status, reason, paths: affected });
    const work = async (job: NodeJob): Promise<void> => {
      const { output, problem } = await readOutput(POD_FILES, job, job.searchTimeoutMs);
      if (problem) note('failed', problem);
      const captures = podCaptures(parseListing(output, POD_FILES))
        .map((capture) => ({ ...capture, file: logPath({ ...capture, namespace: SYSTEM_NAMESPACE }) }))
        .filter(({ file }) => !systemLogs.saved.has(file))
        .sort((a, b) => (a.size ?? 0) - (b.size ?? 0));
      for (const file of await Promise.all(captures.map((capture) => saveCapture(capture, 'pods', job)))) {
        if (hasFailed(file)) note('failed', reasonFor(file), file.name);
        else paths.push(file.name);
        if (file.status === 'trimmed') note('trimmed', 'only the end was kept', file.name);
      }
    };
    const login = {
      connect: (scoped: AbortSignal) => connect(node, () => undefined, scoped),
      timeoutMs: limits.nodeTimeoutMs,
    };
    await withNodeSession({ ...login, save, signal }, work).catch((error: unknown) => note('failed', messageOf(error)));
    return { node: node.name, paths: paths.sort(), problems };
  };

  const withMissingLogs = nodes.filter(({ name }) => !systemLogs.areListed || systemLogs.failedOn.has(name));
  const results = await pLimit(concurrency).map(signal.aborted ? [] : withMissingLogs, fromNode);
  const fromDisk = results.filter(({ paths }) => paths.length > 0).map(({ node, paths }) => ({ node, paths }));
  return {
    ...record,
    logs: fromDisk.reduce((sum, { paths }) => sum + paths.length, record.logs),
    problems: [...record.problems, ...results.flatMap(({ problems }) => problems)],
    ...(fromDisk.length > 0 && { fromDisk }),
  };
}
