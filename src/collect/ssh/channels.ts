import pLimit from 'p-limit';
import type { Client, ClientChannel } from 'ssh2';
import { dig } from '../../support/collections.js';
import { abortable, sleep } from '../../support/deadline.js';

/** sshd allows ten by default, and frees one a moment after we see it close. */
const CHANNELS_PER_NODE = 8;
const REFUSAL_PAUSE_MS = 20;
const STDERR_KEPT = 2048;
const LOST = 'the connection was lost';

export interface Exit {
  /** `null` until the command has exited by itself. */
  status: number | null;
  stderr: string;
}

/** Called when a command gets its turn. What it returns is given stdout, and stops the command by throwing. */
export type OpenOutput = () => (chunk: Buffer) => void;

/** Runs commands on one connection, several at once, in the order in which they were asked for. */
export class Channels {
  readonly #client: Client;
  readonly #limit = pLimit(CHANNELS_PER_NODE);
  #open = 0;

  constructor(client: Client) {
    this.#client = client;
  }

  /** `exit` is filled in as the command runs, so that a caller has its stderr even if this throws. */
  run(
    command: string,
    openOutput: OpenOutput,
    signal: AbortSignal,
    exit: Exit = { status: null, stderr: '' },
  ): Promise<Exit> {
    return this.#limit(async () => {
      const channel = await this.#start(command, signal);
      this.#open++;
      try {
        await abortable(drain(channel, openOutput(), exit), signal);
        return exit;
      } finally {
        this.#open--;
        // Output that is still on its way is dropped, so that the channel can close.
        channel.removeAllListeners('data').resume().close();
      }
    });
  }

  /** A refused command keeps its place in the queue, and from then on fewer run at once. */
  async #start(command: string, signal: AbortSignal): Promise<ClientChannel> {
    for (let refusals = 1; ; refusals++) {
      signal.throwIfAborted();
      try {
        return await abortable(this.#exec(command), signal);
      } catch (error) {
        if (typeof dig(error, 'reason') !== 'number') throw signal.aborted ? error : new Error(LOST);
        await sleep(REFUSAL_PAUSE_MS * Math.min(refusals, 25), signal);
        if (this.#open > 0) this.#limit.concurrency = Math.min(this.#limit.concurrency, this.#open);
      }
    }
  }

  #exec(command: string): Promise<ClientChannel> {
    return new Promise((resolve, reject) => {
      this.#client.exec(command, (error, channel) => (error ? reject(error) : resolve(channel)));
    });
  }
}

function drain(channel: ClientChannel, write: (chunk: Buffer) => void, exit: Exit): Promise<void> {
  return new Promise((resolve, reject) => {
    channel.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (exit.stderr = (exit.stderr + text).slice(-STDERR_KEPT)));
    channel.on('data', (chunk: Buffer) => {
      try {
        write(chunk);
      } catch (error) {
        channel.removeAllListeners('data');
        reject(error instanceof Error ? error : new Error(String(error)));
      }
    });
    channel.on('error', reject).on('close', (status: number | null | undefined, signal?: string) => {
      if (typeof status !== 'number') return reject(new Error(signal ? `the command was killed by ${signal}` : LOST));
      exit.status = status;
      // stderr is a stream of its own, and may deliver its last text later in this same turn.
      setImmediate(resolve);
    });
    // With stdin closed, nothing can wait for an answer.
    channel.end();
  });
}
