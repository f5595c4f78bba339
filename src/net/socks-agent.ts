import type { Agent } from 'node:http';
import { SocksProxyAgent } from 'socks-proxy-agent';

export function socksAgent(proxy: URL): Agent {
  // Go has the proxy look up the name under either spelling.
  return new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), { keepAlive: true });
}
