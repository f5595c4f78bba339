// Asks an API server about itself.
import { lookup } from 'node:dns/promises';
import { PLACEHOLDER_ADDRESS, type ApiServerState } from '../model/api-server.js';
import { factsOf } from '../net/request-failure.js';
import { digText } from '../support/collections.js';
import { bounded } from '../support/deadline.js';
import { formatDuration } from '../support/duration.js';
import { messageOf } from '../support/errors.js';
import type { KubeClient } from './client.js';

const LOOKUP_MS = 1000;

/** @throws if the server does not give its version within `ms`. */
export async function readVersion(client: KubeClient, ms: number, parent: AbortSignal): Promise<ApiServerState> {
  const deadline = { ms, reason: () => new Error(`the API server did not answer within ${formatDuration(ms)}`) };
  const { data } = await bounded({ signal: parent, deadline }, (signal) =>
    client.getJson({ path: '/version', signal }),
  );
  return { version: digText(data, 'gitVersion'), certificate: client.serverCertificate };
}

/** The error's message. A placeholder address only makes connections time out, so it is looked for. */
export async function describeFailure(client: KubeClient, error: unknown, signal: AbortSignal): Promise<string> {
  const message = messageOf(error);
  if (client.hasConnected) return message;
  const deadline = { ms: LOOKUP_MS, reason: () => new Error('too slow') };
  const found = await bounded({ signal, deadline }, () => lookup(client.host, { all: true })).catch(() => []);
  return found.some(({ address }) => address === PLACEHOLDER_ADDRESS)
    ? `${client.host} has kops' placeholder address ${PLACEHOLDER_ADDRESS}: ${message}`
    : message;
}

/** What the server says is wrong with it, if anything. One that has lost etcd lets lists hang, and says so only here. */
export async function readUnreadiness(
  client: KubeClient,
  ms: number,
  signal: AbortSignal,
): Promise<string | undefined> {
  try {
    await client.download({ path: '/readyz', signal }, ms, () => Promise.resolve());
    return undefined;
  } catch (error) {
    return (factsOf(error).status ?? 0) >= 500 ? `/readyz gives ${messageOf(error)}` : undefined;
  }
}
