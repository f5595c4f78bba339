import type { CollectEvent } from '../collect/options.js';
import { DumpError } from '../support/errors.js';
import { printable } from '../support/text.js';

const STAGES = { compute: 'Compute API requests', nodes: 'Nodes', kubernetes: 'Kubernetes lists and logs' };
const REDRAW_MS = 250;
const PLAIN_PROGRESS_MS = 10_000;
const REPEAT_RETRY_MS = 5000;

interface StatusLine {
  (text: string): void;
  clear(): void;
}

/** Draws events on stderr: a live status line on a terminal, and plain lines elsewhere. */
export class Reporter {
  verbosity = 0;
  readonly #progress = new Map<string, string>();
  readonly #lastRetryShown = new Map<string, number>();
  readonly #started = performance.now();
  readonly #live = process.stderr.isTTY && process.env.TERM !== 'dumb' && process.stderr.rows > 0;
  readonly #timer = setInterval(() => void this.#showProgress(), this.#live ? REDRAW_MS : PLAIN_PROGRESS_MS).unref();
  #statusLine: StatusLine | undefined;

  constructor() {
    // With nobody left to read stderr, the work should still finish.
    process.stderr.on('error', () => undefined);
  }

  show(event: CollectEvent): void {
    if (event.type === 'progress') {
      // Once logs are coming in, the few Compute requests that go with them are of no interest.
      if (event.stage !== 'compute') this.#progress.delete('compute');
      else if (this.#progress.has('nodes')) return;
      this.#progress.set(event.stage, `${STAGES[event.stage]}: ${event.done} of ${event.total}`);
    } else {
      const line = this.#lineFor(event);
      if (line) this.write(`${line}\n`);
    }
  }

  showError(error: unknown): void {
    if (error instanceof DumpError) {
      this.write(`Error: ${error.message} [${error.code}]\n${error.hint}\n`);
      return;
    }
    const trace = error instanceof Error ? (error.stack ?? error.message) : String(error);
    this.write(`This is a bug in kops-gce-dump. Please report it:\n${trace.split('\n').map(printable).join('\n')}\n`);
  }

  write(text: string): void {
    this.#statusLine?.clear();
    process.stderr.write(text);
  }

  /** Clears the status line until there is new progress, so that stdout can have the terminal. */
  clearProgress(): void {
    this.#progress.clear();
    this.#statusLine?.clear();
  }

  /** Resolves when stderr is flushed, or after a moment if its reader is stuck. */
  close(): Promise<void> {
    clearInterval(this.#timer);
    this.clearProgress();
    return new Promise((resolve) => {
      process.stderr.write('', () => resolve());
      setTimeout(resolve, 2000);
    });
  }

  #lineFor(event: CollectEvent): string | false {
    if (event.type === 'warning') return `Warning: ${event.message}`;
    if (event.type === 'notice') return event.message;
    if (event.type === 'retry') return (this.verbosity >= 2 || this.#isNews(event.cause)) && event.message;
    if (event.type === 'node-finished')
      return this.verbosity >= 1 && printable(`${event.node}: ${event.record.outcome}`);
    return event.type === 'request' && this.verbosity >= 2 && event.message;
  }

  /** In an outage every request fails alike, and one line now and then says it all. */
  #isNews(cause: string): boolean {
    const now = performance.now();
    if (now - (this.#lastRetryShown.get(cause) ?? -Infinity) < REPEAT_RETRY_MS) return false;
    this.#lastRetryShown.set(cause, now);
    return true;
  }

  async #showProgress(): Promise<void> {
    const seconds = Math.round((performance.now() - this.#started) / 1000);
    if (seconds < 1 || this.#progress.size === 0) return;
    if (this.#live)
      this.#statusLine ??= (await import('log-update')).createLogUpdate(process.stderr, { showCursor: true });
    if (this.#progress.size === 0) return;
    const line = `[${seconds}s] ${[...this.#progress.values()].join('; ')}`;
    if (this.#statusLine) this.#statusLine(line);
    else this.write(`${line}\n`);
  }
}
