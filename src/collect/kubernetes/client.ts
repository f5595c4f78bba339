import type { Run } from '../../dump/run.js';
import { DEFAULT_REQUEST_TIMEOUT_MS } from '../../dump/options.js';
import { digText, isRecord, parseJson } from '../../support/collections.js';
import { bounded, type Scope } from '../../support/deadline.js';
import { formatDuration } from '../../support/duration.js';
import { createAgents, readBody, send, type AgentFor, type Reply } from '../../support/http.js';
import {
  factsOf,
  garbledReply,
  isTransientStatus,
  networkFailure,
  parseRetryAfter,
  RequestFailure,
} from '../../support/request-failure.js';
import { retrying } from '../../support/retry.js';
import type { CollectOptions } from '../options.js';
import { loadCredentials, type KubeAuth, type KubeCredentials } from './credentials.js';

/** The cluster is presumed sick, so we are far less patient with it than with Google. */
const SILENCE_MS = 10_000;
const PROBE_MS = 3000;
const THROTTLE_PATIENCE_MS = 10_000;
const FAULT_PATIENCE_MS = 1500;

export type Query = Record<string, string | number | boolean | undefined>;

export interface KubeRequest {
  path: string;
  query?: Query;
  signal: AbortSignal;
  onRetry?: (error: unknown) => void;
}

/** A refusal by the API server. */
export class KubeRefusal extends RequestFailure {
  /** With a 410, a token that goes on from the same place in a newer snapshot. */
  readonly continueToken: string | undefined;

  constructor({ status, retryAfter }: Reply, body: unknown) {
    const message = digText(body, 'message');
    super(message ? `HTTP ${status}: ${message}` : `HTTP ${status}`, {
      status,
      transient: isTransientStatus(status),
      retryAfterMs: parseRetryAfter(retryAfter),
    });
    this.continueToken = digText(body, 'metadata', 'continue');
  }
}

/** Reads from one API server. It sends only GET, and gives up on a server that has stopped answering. */
export class KubeClient {
  readonly defaultNamespace: string;
  readonly #credentials: KubeCredentials;
  readonly #agentFor: AgentFor;
  readonly #runSignal: AbortSignal;
  readonly #requestTimeoutMs: number | undefined;
  #auth: Promise<KubeAuth> | undefined;
  /** While this is set, requests wait for it. It resolves to an error for good once the server is found to be gone. */
  #probe: Promise<Error | undefined> | undefined;

  static async open(run: Run, options: Pick<CollectOptions, 'requestTimeoutMs'>): Promise<KubeClient> {
    return new KubeClient(await loadCredentials(run.cluster.name, run.env, run.signal), run, options.requestTimeoutMs);
  }

  private constructor(credentials: KubeCredentials, { env, signal }: Run, requestTimeoutMs: number | undefined) {
    this.defaultNamespace = credentials.namespace ?? 'default';
    this.#credentials = credentials;
    // Like kubectl, this never sends loopback through a proxy, since that is where tunnels end.
    this.#agentFor = createAgents(
      { ...env, NO_PROXY: `localhost,127.0.0.0/8,::1,${env.NO_PROXY || env.no_proxy || ''}` },
      signal,
    );
    this.#runSignal = signal;
    this.#requestTimeoutMs = requestTimeoutMs;
  }

  getJson(request: KubeRequest): Promise<Record<string, unknown>> {
    return this.#retrying(
      request,
      FAULT_PATIENCE_MS,
      this.#requestTimeoutMs ?? DEFAULT_REQUEST_TIMEOUT_MS,
      async (body) => {
        const data = parseJson((await readBody(body)).toString());
        if (isRecord(data)) return data;
        throw garbledReply();
      },
    );
  }

  /** Only throttling is retried, since that comes before the body. Anything else would mostly be a dead kubelet. */
  download(request: KubeRequest, timeoutMs: number, consume: (body: Reply['body']) => Promise<void>): Promise<void> {
    return this.#retrying(request, 0, timeoutMs, consume);
  }

  async #retrying<T>(
    request: KubeRequest,
    faultPatienceMs: number,
    timeoutMs: number,
    consume: (body: Reply['body']) => Promise<T>,
  ): Promise<T> {
    const { signal, onRetry } = request;
    const gone = await bounded({ signal }, async () => this.#probe);
    if (gone) throw gone;
    const patienceMs = (error: unknown): number =>
      factsOf(error).status === 429 ? THROTTLE_PATIENCE_MS : factsOf(error).transient ? faultPatienceMs : 0;
    try {
      return await retrying({ signal, patienceMs, onRetry, retryAfterMs: (error) => factsOf(error).retryAfterMs }, () =>
        this.#attempt(request, timeoutMs, consume),
      );
    } catch (error) {
      if (error instanceof RequestFailure && error.facts.status === undefined) this.#probe ??= this.#checkServer();
      throw error;
    }
  }

  /** Tells one silent kubelet or API group from a silent server, which would cost every request its full wait. */
  async #checkServer(): Promise<Error | undefined> {
    try {
      await this.#attempt({ path: '/version', signal: this.#runSignal }, PROBE_MS, readBody);
    } catch (error) {
      if (factsOf(error).status === undefined)
        return new Error(`the API server has stopped answering: ${(error as Error).message}`);
    }
    this.#probe = undefined;
    return undefined;
  }

  async #attempt<T>(
    { path, query = {}, signal }: KubeRequest,
    timeoutMs: number,
    consume: (body: Reply['body']) => Promise<T>,
  ): Promise<T> {
    const url = new URL(this.#credentials.server + path);
    for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, String(value));
    const silence = finalDeadline('no answer for', this.#requestTimeoutMs ?? SILENCE_MS);
    return bounded({ signal, deadline: finalDeadline('no full reply within', timeoutMs) }, (whole) =>
      bounded({ signal: whole, deadline: silence }, async (scoped, restartClock) => {
        const reply = await this.#send(url, scoped);
        const body = onEachChunk(reply.body, restartClock);
        if (reply.status >= 300) throw new KubeRefusal(reply, parseJson((await readBody(body)).toString()));
        return consume(body);
      }),
    );
  }

  /** A credential from an exec plugin can expire mid-run, so a 401 gets one more try with a new one. */
  async #send(url: URL, signal: AbortSignal, mayRenew = true): Promise<Reply> {
    const used = (this.#auth ??= this.#credentials.authenticate());
    const auth = await used;
    const reply = await send(url, { ...auth, signal, agent: auth.agent ?? this.#agentFor(url) });
    if (reply.status !== 401 || !mayRenew) return reply;
    await readBody(reply.body);
    if (this.#auth === used) this.#auth = undefined;
    return this.#send(url, signal, false);
  }
}

/** Unlike a request to Google, one that times out here is not tried again. */
function finalDeadline(words: string, ms: number): Scope['deadline'] {
  return { ms, reason: () => new RequestFailure(`${words} ${formatDuration(ms)}`, { transient: false }) };
}

async function* onEachChunk(body: Reply['body'], listener: () => void): Reply['body'] {
  try {
    for await (const chunk of body) {
      listener();
      yield chunk;
    }
  } catch (error) {
    throw networkFailure(error);
  }
}
