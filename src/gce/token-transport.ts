import { gaxios } from 'google-auth-library';
import type { AgentFor } from '../net/agents.js';
import { parseJson } from '../support/collections.js';
import { openRequest, readBody } from '../net/http.js';

/**
 * How Google's library asks for tokens: through our agents. A key or a refresh token is exchanged by one plain form,
 * and we post that ourselves, since the library would first load two implementations of `fetch`.
 */
export class TokenTransport extends gaxios.Gaxios {
  readonly #agentFor: AgentFor;

  constructor(agentFor: AgentFor) {
    super({
      // Our agents decide on a proxy.
      noProxy: [/./],
      adapter: async (request, send) => send({ ...request, agent: await agentFor(request.url) }),
    });
    this.#agentFor = agentFor;
  }

  override async request<T>(options: gaxios.GaxiosOptions = {}): gaxios.GaxiosPromise<T> {
    const { data: form, headers, method } = options;
    if (!(form instanceof URLSearchParams) || headers) return super.request<T>(options);
    const url = new URL(options.url ?? '');
    const send = openRequest(url, { method, agent: await this.#agentFor(url) });
    const { status, body } = await send({ 'content-type': 'application/x-www-form-urlencoded' }, form.toString());
    const response = { status, data: parseJson((await readBody(body)).toString()) ?? {} };
    if (status !== 200) throw Object.assign(new Error(`HTTP ${status}`), { response });
    // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- these callers read only its data, and a real Response would load fetch.
    return response as gaxios.GaxiosResponse<T>;
  }
}
