// One script on one SSH channel. It splits the script's output, and passes each command's part to its job.
import type { RemoteCommand } from '../ssh/channels.js';
import { DamagedArchive, gunzipInto, type Sink, type Write } from '../support/sink.js';
import { newToken, scriptFor, splitAtMarks, type Command, type Mark } from './script.js';

const MAX_STDERR_LENGTH = 2048;

export interface Exit {
  /** `null` until the command has exited by itself. */
  status: number | null;
  stderr: string;
}

export interface Job extends Command {
  /** The order of the requests. The lowest gets the next free channel. */
  priority: number;
  /** Called when the command starts, and again on a retry. The returned function can throw to stop the command. */
  open: () => Write;
  /** Filled in as the command runs, so that a caller has its stderr even if it fails. */
  exit: Exit;
  isSettled: boolean;
  settle: (error?: unknown) => void;
}

interface TransferChannelOptions {
  usesGzip: boolean;
  asRoot: boolean;
  secondsLeft: number;
  /** How long one command may hold up those behind it. */
  stallMs: number;
  /** Runs the jobs that this channel has dropped on another one. */
  requeue: (jobs: Job[]) => void;
  onBadGzip: () => void;
  close: () => void;
}

export class TransferChannel implements RemoteCommand {
  readonly command: string;
  readonly onStdout: (chunk: Buffer) => void;
  readonly onStderr: (chunk: Buffer) => void;
  /** Output from outside any command, such as a login message. It can explain why the shell ran nothing. */
  noise = '';
  readonly #options: TransferChannelOptions;
  /** The jobs that have not been requeued, in the script's order. */
  #jobs: Job[];
  /** How many commands each stream has begun and ended. Either stream can lag behind the other. */
  readonly #stdout = { begun: 0, ended: 0 };
  readonly #stderr = { begun: 0, ended: 0 };
  #output: Sink | undefined;
  #stall: NodeJS.Timeout | undefined;

  constructor(jobs: Job[], options: TransferChannelOptions) {
    const token = newToken();
    this.#jobs = jobs;
    this.#options = options;
    this.command = scriptFor(jobs, { ...options, token });
    for (const { exit } of jobs) Object.assign(exit, { status: null, stderr: '' });
    this.onStdout = splitAtMarks(
      token,
      (bytes) => this.#guard(() => this.#onOutput(bytes)),
      (mark, status) => this.#guard(() => this.#onMark(mark, status)),
    );
    this.onStderr = splitAtMarks(
      token,
      (bytes) => this.#onErrorOutput(bytes),
      (mark) => {
        this.#stderr[mark === 'begin' ? 'begun' : 'ended']++;
        this.#settleEnded(this.#stderr.ended);
      },
    );
  }

  /** Call after the channel has closed. Returns the job that was interrupted, and those that never began. */
  finish(): { interrupted: Job | undefined; waiting: Job[]; hasBegun: boolean } {
    clearTimeout(this.#stall);
    this.#settleEnded(Infinity);
    const [interrupted, waiting] = [this.#current(), this.#jobs.slice(this.#stdout.begun)];
    this.#jobs = [];
    return { interrupted, waiting, hasBegun: this.#stdout.begun > 0 };
  }

  /** Call when a job is cancelled. If its command is running, the jobs behind it move to another channel. */
  onCancelled(job: Job): void {
    if (job === this.#current()) this.#keepOnly(this.#stdout.ended);
    else this.#settleEnded(this.#stderr.ended);
  }

  #current(): Job | undefined {
    return this.#stdout.begun > this.#stdout.ended ? this.#jobs[this.#stdout.ended] : undefined;
  }

  #onMark(mark: Mark | undefined, status: number): void {
    if (mark === 'begin') this.#stdout.begun++;
    const job = this.#current();
    if (!job) return;
    if (mark === 'begin') {
      if (job.isSettled) return this.onCancelled(job);
      this.#output = { write: job.open(), end: () => undefined };
      clearTimeout(this.#stall);
      this.#stall = setTimeout(() => this.#keepOnly(this.#stdout.begun), this.#options.stallMs);
    }
    if (mark === 'zip' && this.#output) this.#output = gunzipInto(this.#output.write);
    if (mark === 'status') job.exit.status = status;
    if (mark === 'end') {
      this.#output?.end();
      this.#stdout.ended++;
      this.#settleEnded(this.#stderr.ended);
    }
  }

  #onOutput(bytes: Buffer): void {
    const job = this.#current();
    if (!job) return this.#onNoise(bytes);
    // Files are sorted by size, so one that is still sending data delays nothing smaller.
    if (job.size !== undefined) this.#stall?.refresh();
    this.#output?.write(bytes);
  }

  #onErrorOutput(bytes: Buffer): void {
    const exit = this.#stderr.begun > this.#stderr.ended ? this.#jobs[this.#stderr.ended]?.exit : undefined;
    if (exit) exit.stderr = (exit.stderr + bytes.toString()).slice(-MAX_STDERR_LENGTH);
    else this.#onNoise(bytes);
  }

  #onNoise(bytes: Buffer): void {
    this.noise = (this.noise + bytes.subarray(-MAX_STDERR_LENGTH).toString()).slice(-MAX_STDERR_LENGTH);
  }

  /** An error from writing the current job's output fails only that job. */
  #guard(step: () => void): void {
    try {
      step();
    } catch (error) {
      if (error instanceof DamagedArchive) this.#options.onBadGzip();
      else this.#current()?.settle(error);
      this.#keepOnly(this.#stdout.ended);
    }
  }

  /** Requeues all but the first `count` jobs, and closes the channel once those have ended. */
  #keepOnly(count: number): void {
    this.#options.requeue(this.#jobs.splice(count));
    // Only a failed command waits for its stderr, which tells a missing file from a real error.
    if (count <= this.#stdout.ended) for (const job of this.#jobs) if (job.exit.status === 0) job.settle();
    this.#settleEnded(this.#stderr.ended);
  }

  #settleEnded(endedOnStderr: number): void {
    for (const job of this.#jobs.slice(0, Math.min(this.#stdout.ended, endedOnStderr))) job.settle();
    if (this.#jobs.every(({ isSettled }) => isSettled)) this.#options.close();
  }
}
