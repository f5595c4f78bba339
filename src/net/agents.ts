// How HTTP connections are made: directly, through a proxy, or over a stream that the caller opens.
import http from 'node:http';
import https from 'node:https';
import type { Duplex } from 'node:stream';
import { checkServerIdentity, connect, type ConnectionOptions, type SecureContext } from 'node:tls';
import { onAbort } from '../support/deadline.js';
import type { Environment } from '../support/environment.js';
import { hostOf, parseProxy, proxyFor } from './proxy.js';
import { secureContextFor } from './trust.js';

export type AgentFor = (url: URL) => Promise<http.Agent>;

/** Opens a byte stream to one server. */
export type Dial = () => Promise<Duplex>;

interface AgentOptions {
  /** In place of any proxy that the environment names. */
  proxyUrl?: string | undefined;
  /** Set if each request says whom it trusts. */
  bringsOwnTrust?: boolean;
}

/** Connections that are kept alive until the signal aborts. */
export function createAgents(
  env: Environment,
  signal: AbortSignal,
  { proxyUrl, bringsOwnTrust }: AgentOptions = {},
): AgentFor {
  const agents = new Map<string, Promise<http.Agent>>();
  let trusted: SecureContext | undefined;
  const trust = (): SecureContext => (trusted ??= secureContextFor(env));
  const create = async (url: URL): Promise<http.Agent> => {
    const isSecure = url.protocol === 'https:';
    const proxy = proxyUrl ? parseProxy(proxyUrl, 'proxy-url') : proxyFor(url, env);
    const agent = proxy
      ? await (await import('./proxy-agent.js')).proxyAgent(proxy, trust, signal)
      : new (isSecure ? https : http).Agent({ keepAlive: true });
    if (isSecure && !bringsOwnTrust && 'options' in agent)
      Object.assign(agent.options as object, { secureContext: trust() });
    onAbort(signal, () => agent.destroy());
    return agent;
  };
  return (url) => {
    const agent = agents.get(url.origin) ?? create(url);
    agents.set(url.origin, agent);
    return agent;
  };
}

/** Both proxy agents forget a server's bare address, and would check its certificate against "localhost". */
export function identityCheck(url: URL, servername?: string): ConnectionOptions['checkServerIdentity'] {
  return (_host, certificate) => checkServerIdentity(servername || hostOf(url), certificate);
}

/** HTTPS over the streams that `dial` gives. The server's certificate is checked against the URL, as ever. */
export function agentThrough(dial: Dial, signal: AbortSignal): http.Agent {
  const createConnection = (options: ConnectionOptions, done: (error: unknown, socket?: Duplex) => void): void => {
    const secure = (socket: Duplex): Duplex => connect({ ...options, socket }).on('close', () => socket.destroy());
    dial()
      .then(secure)
      .then((socket) => done(null, socket), done);
  };
  const agent = Object.assign(new https.Agent({ keepAlive: true }), { createConnection });
  onAbort(signal, () => agent.destroy());
  return agent;
}
