import { createAgents, type AgentFor } from '../support/agents.js';
import { inBackground } from '../support/deadline.js';
import type { Environment } from '../support/environment.js';
import { openRequest, readBody, type Send } from '../support/http.js';
import { factsOf } from '../support/request-failure.js';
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
  /** Connects while the token is still sought. Each such handshake delays the token, so it is for what others wait on. */
  connectsEarly?: boolean;
}

/** Authenticated HTTP to Google, for one run. */
export class GoogleClient {
  readonly agentFor: AgentFor;
  readonly gcloud: Gcloud;
  readonly #credential: (signal: AbortSignal) => Promise<Credential>;

  constructor(env: Environment, runSignal: AbortSignal) {
    this.agentFor = createAgents(env, runSignal);
    this.gcloud = new Gcloud(env, runSignal);
    this.#credential = createCredentials(env, this.agentFor, this.gcloud);
  }

  /** The body of a successful reply. */
  async fetch({ url, method, body, anonymous, connectsEarly }: GoogleRequest, signal: AbortSignal): Promise<Buffer> {
    const open = async (): Promise<Send> => openRequest(url, { method, signal, agent: await this.agentFor(url) });
    if (anonymous) return exchange(await open(), body, undefined);
    const opened = connectsEarly ? [inBackground(open())] : [];
    return this.signedIn(signal, async (credential) => exchange(await (opened.pop() ?? open()), body, credential));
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
