import { HttpsProxyAgent } from 'https-proxy-agent';
import type { Agent } from 'node:http';
import type { SecureContext } from 'node:tls';

/** `trust` is for the proxy's own certificate. */
export async function proxyAgent(proxy: URL, trust: () => SecureContext, signal: AbortSignal): Promise<Agent> {
  if (proxy.protocol.startsWith('socks')) return (await import('./socks-agent.js')).socksAgent(proxy);
  return new HttpsProxyAgent(proxy, {
    keepAlive: true,
    signal,
    ...(proxy.protocol === 'https:' && { secureContext: trust() }),
  });
}
