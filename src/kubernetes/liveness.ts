import { bounded, onAbort } from '../support/deadline.js';
import { formatDuration } from '../support/duration.js';
import { messageOf } from '../support/errors.js';
import { factsOf, RequestFailure } from '../net/request-failure.js';
import { retrying } from '../support/retry.js';

/** A server that has been answering may only be restarting. */
const RESTART_RETRY_MS = 10_000;
/** After this long with requests open and no byte from any of them, the server is asked for its version. */
const QUIET_MS = 1000;
/** For a server that has never so much as taken a connection, as behind a load balancer with no backend. */
const CONNECT_MS = 3000;
const LEAST_ANSWER_MS = 10_000;
const SLOWER_BY = 3;

/**
 * Tells a slow server from a dead one. Requests may wait long on the first, and all end within seconds on the second.
 * It also tells one silent kubelet or API group from a silent server.
 */
export class Liveness {
  hasConnected = false;
  hasAnswered = false;
  readonly #ping: (signal: AbortSignal) => Promise<unknown>;
  readonly #runSignal: AbortSignal;
  readonly #waiting = new Set<(error: Error) => void>();
  #slowestMs = 0;
  #signsOfLife = 0;
  #quiet: NodeJS.Timeout | undefined;
  /** Resolves to an error, and then stays, once the server is found to be gone. */
  #check: Promise<Error | undefined> | undefined;
  #gone: Error | undefined;

  constructor(ping: (signal: AbortSignal) => Promise<unknown>, runSignal: AbortSignal) {
    this.#ping = ping;
    this.#runSignal = runSignal;
    onAbort(runSignal, () => clearTimeout(this.#quiet));
  }

  /** How long an ordinary answer may take. It grows with what the server has needed so far. */
  get answerMs(): number {
    return Math.max(LEAST_ANSWER_MS, Math.round(SLOWER_BY * this.#slowestMs));
  }

  /** Notes a byte from the server. `afterMs` is given for the first of a reply. */
  heard(afterMs = 0): void {
    this.hasAnswered = true;
    this.#signsOfLife++;
    this.#slowestMs = Math.max(this.#slowestMs, afterMs);
    this.#quiet?.refresh();
  }

  /** Runs a request, which fails as soon as the server is found to be gone. */
  watch<T>(signal: AbortSignal, request: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return bounded({ signal }, async (scoped, { abort }) => {
      if (this.#gone) throw this.#gone;
      this.#quiet ??= setTimeout(() => void (this.#waiting.size > 0 && this.#doubt()), QUIET_MS);
      if (this.#waiting.size === 0) this.#quiet.refresh();
      this.#waiting.add(abort);
      onAbort(scoped, () => this.#waiting.delete(abort));
      return request(scoped);
    });
  }

  /** After a connection has broken: waits for the server to be back, and throws if it is gone. */
  async confirm(signal: AbortSignal): Promise<void> {
    await this.watch(signal, () => this.#doubt());
  }

  #doubt(): Promise<Error | undefined> {
    return (this.#check ??= this.#findOut());
  }

  async #findOut(): Promise<Error | undefined> {
    const before = this.#signsOfLife;
    const retryForMs = (error: unknown): number =>
      this.hasAnswered && factsOf(error).transient ? RESTART_RETRY_MS : 0;
    try {
      await retrying({ signal: this.#runSignal, retryForMs }, () => this.#pingOnce());
    } catch (error) {
      // An answer to any other request is as good as one to this.
      if (this.#signsOfLife === before) {
        const what = this.hasAnswered ? 'has stopped answering' : 'does not answer';
        const gone = (this.#gone = new Error(`the API server ${what}: ${messageOf(error)}`));
        for (const abort of this.#waiting) abort(gone);
        return gone;
      }
    }
    this.#check = undefined;
    this.#quiet?.refresh();
    return undefined;
  }

  #pingOnce(): Promise<unknown> {
    const ms = this.answerMs;
    const silence = (words: string): Error => new RequestFailure(words, { transient: false });
    return bounded(
      { signal: this.#runSignal, deadline: { ms, reason: () => silence(`no answer for ${formatDuration(ms)}`) } },
      (signal, { abort }) => {
        const timer = setTimeout(
          () => this.hasConnected || abort(silence(`no connection within ${formatDuration(CONNECT_MS)}`)),
          CONNECT_MS,
        );
        onAbort(signal, () => clearTimeout(timer));
        return this.#ping(signal);
      },
    );
  }
}
