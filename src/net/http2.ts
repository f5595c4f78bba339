// One HTTP/2 connection for all requests to a server, in place of a TLS handshake for each that is under way.
//
// It is only a shortcut. Where it is not offered, and from its first fault on, requests go by HTTP/1.1, so that a
// connection which has gone bad costs one retry and can hold up nothing after that.
import type { Agent, OutgoingHttpHeaders } from 'node:http';
import { connect, type ClientHttp2Session, type ClientHttp2Stream, type IncomingHttpHeaders } from 'node:http2';
import { request as httpsRequest } from 'node:https';
import type { TLSSocket } from 'node:tls';
import { identityCheck } from './agents.js';
import { abortable, onAbort } from '../support/deadline.js';
import { messageOf } from '../support/errors.js';
import { headersFor, replyOf, type Send } from './http.js';
import { factsOf, RequestFailure } from './request-failure.js';

/** What may be on its way unread. The default of 64 KB would take a round trip for each so much. */
const WINDOW_BYTES = 2 ** 24;
/** What servers commonly allow. One more would wait behind requests that may hang. */
const MOST_STREAMS = 100;

export class SharedConnection {
  readonly #session: Promise<ClientHttp2Session | undefined>;
  #hasFailed = false;
  #streams = 0;

  /** Starts to connect, the way that the agent does. It lasts until the signal aborts. */
  constructor(server: URL, agent: Agent, signal: AbortSignal) {
    this.#session = negotiate(server, agent, signal);
  }

  /** `undefined` if the request is to go by HTTP/1.1. The signal must abort once the request is done with. */
  async open(url: URL, method: string, signal: AbortSignal): Promise<Send | undefined> {
    if (this.#hasFailed || this.#streams >= MOST_STREAMS) return undefined;
    this.#streams++;
    onAbort(signal, () => {
      this.#streams--;
      // A deadline has passed, and not just the need for the reply.
      if (factsOf(signal.reason).transient) this.#hasFailed = true;
    });
    const session = await abortable(this.#session, signal);
    if (!session || session.closed || session.destroyed) return undefined;
    const fail = (error: unknown): never => {
      this.#hasFailed ||= !signal.aborted;
      throw new RequestFailure(`the connection failed: ${messageOf(error)}`, { transient: true });
    };
    return async (own, json) => {
      const headers = { ':method': method, ':path': url.pathname + url.search, ...headersFor(own, json) };
      const [stream, received] = await exchange(session, headers, json, signal).catch(fail);
      return replyOf(Number(received[':status']), received, bodyOf(stream, fail));
    };
  }
}

function exchange(
  session: ClientHttp2Session,
  headers: OutgoingHttpHeaders,
  json: string | undefined,
  signal: AbortSignal,
): Promise<[ClientHttp2Stream, IncomingHttpHeaders]> {
  return new Promise((resolve, reject) => {
    // A POST gives its length even if it is empty, as it does over HTTP/1.1.
    const length = headers[':method'] === 'POST' && { 'content-length': Buffer.byteLength(json ?? '') };
    const stream = session.request({ ...headers, ...length }, { signal, endStream: json === undefined });
    stream.on('response', (received) => resolve([stream, received]));
    stream.on('error', reject).on('close', () => reject(new Error('it closed without a reply')));
    if (json !== undefined) stream.end(json);
  });
}

async function* bodyOf(stream: ClientHttp2Stream, fail: (error: unknown) => never): AsyncGenerator<Buffer> {
  try {
    yield* stream;
    // A stream that is cancelled ends as if it were whole.
    if (stream.rstCode) throw new Error('the reply was cut short');
  } catch (error) {
    fail(error);
  }
}

/** Only a request makes an agent connect, so this starts one and never sends it. HTTP/1.1 will explain any fault. */
function negotiate(server: URL, agent: Agent, signal: AbortSignal): Promise<ClientHttp2Session | undefined> {
  return new Promise((resolve) => {
    const tls = { ALPNProtocols: ['h2', 'http/1.1'], checkServerIdentity: identityCheck(server) };
    const probe = httpsRequest(server, { agent, signal, ...tls });
    const giveUp = (): void => {
      resolve(undefined);
      probe.destroy();
    };
    probe.on('error', giveUp).on('response', giveUp);
    probe.on('socket', (socket: TLSSocket) => {
      if (probe.reusedSocket) return giveUp();
      socket.on('secureConnect', () => (socket.alpnProtocol === 'h2' ? resolve(sessionOn(server, socket)) : giveUp()));
    });
  });
}

function sessionOn(server: URL, socket: TLSSocket): ClientHttp2Session {
  const settings = { enablePush: false, initialWindowSize: WINDOW_BYTES };
  const session = connect(server, { createConnection: () => socket, settings, maxSessionMemory: 256 });
  // Each of its streams hears of an error too.
  return session.on('error', () => undefined).on('connect', () => session.setLocalWindowSize(WINDOW_BYTES));
}
