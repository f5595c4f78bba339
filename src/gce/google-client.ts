import { createAgents, type AgentFor } from '../net/agents.js';
import { inBackground } from '../support/deadline.js';
import type { Environment } from '../support/environment.js';
import { openRequest, readBody, type Send } from '../net/http.js';
import { SharedConnection } from '../net/http2.js';
import { factsOf } from '../net/request-failure.js';
import { createCredentials, type Credential } from './credentials.js';
import { Gcloud } from './gcloud.js';
import { failureFromReply } from './google-errors.js';

interface GoogleRequest {
  url: URL;
  method?: string | undefined;
  /** JSON. */
  body?: string | undefined;
  /** Sends no credentials, as an emulator expects. */
  anonymous?: boolean;
  /** One of many to its server, which then share a connection if they can. */
  isOneOfMany?: boolean;
}

/** Authenticated HTTP to Google, for one run. */
export class GoogleClient {
  readonly agentFor: AgentFor;
  readonly gcloud: Gcloud;
  readonly #credential: (signal: AbortSignal) => Promise<Credential>;
  readonly #runSignal: AbortSignal;
  readonly #shared = new Map<string, SharedConnection>();

  constructor(env: Environment, runSignal: AbortSignal) {
    this.#runSignal = runSignal;
    this.agentFor = createAgents(env, runSignal);
    this.gcloud = new Gcloud(env, runSignal);
    this.#credential = createCredentials(env, this.agentFor, this.gcloud);
  }

  /** The body of a successful reply. */
  async fetch(request: GoogleRequest, signal: AbortSignal): Promise<Buffer> {
    // The connection is made while the token is sought, since each takes several round trips.
    const opened = [inBackground(this.#open(request, signal))];
    const attempt = async (credential?: Credential): Promise<Buffer> =>
      exchange(await (opened.pop() ?? this.#open(request, signal)), request.body, credential);
    return request.anonymous ? attempt() : this.signedIn(signal, attempt);
  }

  /** Calls `attempt` once more, with a new token, if it fails with a 401. */
  async signedIn<T>(signal: AbortSignal, attempt: (credential: Credential) => Promise<T>): Promise<T> {
    const credential = await this.#credential(signal);
    try {
      return await attempt(credential);
    } catch (error) {
      if (factsOf(error).status !== 401 || !credential.discard()) throw error;
      return attempt(await this.#credential(signal));
    }
  }

  async #open({ url, method = 'GET', isOneOfMany }: GoogleRequest, signal: AbortSignal): Promise<Send> {
    const agent = await this.agentFor(url);
    if (isOneOfMany && url.protocol === 'https:') {
      const shared = this.#shared.get(url.origin) ?? new SharedConnection(new URL(url.origin), agent, this.#runSignal);
      this.#shared.set(url.origin, shared);
      const send = await shared.open(url, method, signal);
      if (send) return send;
    }
    return openRequest(url, { method, signal, agent });
  }
}

async function exchange(send: Send, json: string | undefined, credential: Credential | undefined): Promise<Buffer> {
  const headers = credential?.headers ?? {};
  const reply = await send(headers, json);
  const body = await readBody(reply.body);
  if (reply.status === 200) return body;
  // A gateway may echo the request in its error.
  const token = headers.authorization?.replace(/^Bearer /, '');
  const text = token ? body.toString().replaceAll(token, 'REDACTED') : body.toString();
  const caller = credential && { who: credential.who, renewal: credential.renewal };
  throw failureFromReply(reply.status, text, reply.retryAfter, caller);
}
