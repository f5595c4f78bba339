import { existsSync, renameSync, rmSync } from 'node:fs';
import { access, constants, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { jsonChunks } from '../model/json-writer.js';
import { ARCHIVE, MANIFEST_FILE, type LogSource, type Redaction, type Written } from '../model/manifest.js';
import { redactData } from '../redact/data.js';
import { systemCode } from '../support/errors.js';
import { batched, checkReplaceable, unwritable } from '../support/files.js';
import { compareText } from '../support/text.js';
import { LogAttempt, type Pipeline, type SecretCounts } from './log-attempt.js';
import { lockFolder } from './lock.js';
import { SCRATCH_FOLDER } from './names.js';
import { OutputFile } from './output-file.js';

/** Stands for ENOSPC and EDQUOT. It names no path, so all the affected files share one line of the summary. */
const DISK_FULL = new Error('the disk is full');
/** Sent beyond the limit on a log's size, so that a secret which the limit cuts is still seen whole. */
const REDACTION_MARGIN = 2 ** 16;

export interface WriterOptions extends Partial<Pick<Pipeline, 'redacts' | 'known' | 'rewrite'>> {
  maxLogBytes?: number | undefined;
}

/** Data, and how to write it out. They are separate so that the writer can redact the data first. */
export interface Document<T> {
  data: T;
  format: (data: T) => Iterable<string>;
}

/** The only way into a log folder. Paths are below the folder, and a write that fails gives a record that says so. */
export class FolderWriter {
  readonly dir: string;
  readonly pipeline: Readonly<Pipeline>;
  /** Whether any write has failed for want of space. */
  ranOutOfSpace = false;
  /** Of all logs, as their sources gave them. */
  receivedBytes = 0;
  readonly #secretCounts = new Map<string, SecretCounts>();
  readonly #unlock: () => void;
  #scratchFiles = 0;

  /** Creates the folder if needed, and locks it until `close`. */
  static async open(dir: string, options: WriterOptions = {}): Promise<FolderWriter> {
    try {
      await mkdir(dir, { recursive: true });
      await access(dir, constants.W_OK);
    } catch (cause) {
      throw unwritable(dir, cause);
    }
    await checkReplaceable(join(dir, MANIFEST_FILE));
    return new FolderWriter(dir, options, await lockFolder(dir));
  }

  private constructor(
    dir: string,
    { redacts = false, known, rewrite, maxLogBytes: maxBytes }: WriterOptions,
    unlock: () => void,
  ) {
    this.dir = dir;
    // One byte more than is kept shows whether there was more.
    this.pipeline = {
      redacts,
      known,
      rewrite,
      maxBytes,
      cutAt: maxBytes && maxBytes + (redacts ? REDACTION_MARGIN : 1),
    };
    this.#unlock = unlock;
    // A killed run leaves its scratch folder behind.
    this.remove(SCRATCH_FOLDER);
  }

  /** Saves a log as it arrives. If `fill` starts over, the new attempt replaces the last only once it has brought more. */
  async saveLog(path: string, fill: LogSource): Promise<Written> {
    const pipeline = ARCHIVE.test(path) ? { ...this.pipeline, maxBytes: undefined, cutAt: undefined } : this.pipeline;
    let kept: LogAttempt | undefined;
    let current: LogAttempt | undefined;
    const settle = (isComplete: boolean): void => {
      const ended = current;
      current = undefined;
      ended?.end(isComplete);
      if (!ended || ended === kept) return;
      if (!isComplete && ended.received <= (kept?.received ?? 0)) return rmSync(ended.output.path);
      renameSync(ended.output.path, join(this.dir, path));
      kept = ended;
    };
    const begin = (): LogAttempt['write'] => {
      settle(false);
      current = new LogAttempt(join(this.dir, kept ? this.#scratchPath() : path), pipeline);
      kept ??= current;
      const { write } = current;
      return (chunk) => {
        this.receivedBytes += chunk.length;
        write(chunk);
      };
    };
    let failure: unknown;
    await fill(begin).catch((error: unknown) => (failure = error));
    try {
      settle(!failure);
    } catch (error) {
      failure ??= error;
    }
    if (kept?.refusal) {
      this.remove(path);
      return { size: 0, whole: false, status: 'trimmed', error: undefined, leftOut: kept.refusal.message };
    }
    if (kept) this.#secretCounts.set(path, kept.secretCounts);
    return this.#record(kept?.output, failure);
  }

  /** Writes a document in place, or adds to a file's end. */
  write<T>(path: string, document: Document<T>, { append = false } = {}): Written {
    return this.#writeText(path, document.format(this.redact(document.data, path, append)), append);
  }

  /** Readers see the old file or the new one, never a part, even if the process is killed. */
  replace<T>(path: string, document: Document<T>): Written {
    const scratch = this.#scratchPath();
    const written = this.#writeText(scratch, document.format(this.redact(document.data, path)));
    try {
      if (written.whole) renameSync(join(this.dir, scratch), join(this.dir, path));
      else this.remove(scratch);
      return written;
    } catch (error) {
      return this.#record(undefined, error);
    }
  }

  /** Data as it would be written. What is removed counts towards `path`, if that is given. */
  redact<T>(data: T, path?: string, addsToCount = false): T {
    if (!this.pipeline.redacts) return data;
    const secretCounts = (addsToCount && this.#secretCounts.get(path ?? '')) || {};
    if (path) this.#secretCounts.set(path, secretCounts);
    return redactData(data, (kind) => (secretCounts[kind] = (secretCounts[kind] ?? 0) + 1), this.pipeline);
  }

  /** How many secrets of each kind have been taken out of each file. */
  redactions(): Redaction[] {
    return [...this.#secretCounts]
      .filter(([file]) => !file.startsWith('.'))
      .sort(([a], [b]) => compareText(a, b))
      .flatMap(([file, secretCounts]) => Object.entries(secretCounts).map(([kind, count]) => ({ file, kind, count })));
  }

  /** Reserves disk space, as much as is available. Returns the function that frees it. */
  reserve(bytes: number): () => void {
    const scratch = this.#scratchPath();
    const wasOutOfSpace = this.ranOutOfSpace;
    // On a nearly full disk, leave half of the free space for logs.
    const { whole, size } = this.#writeText(scratch, spaces(bytes));
    if (!whole) this.#writeText(scratch, spaces(size / 2));
    this.ranOutOfSpace = wasOutOfSpace;
    return () => this.remove(scratch);
  }

  has(path: string): boolean {
    return existsSync(join(this.dir, path));
  }

  remove(path: string): void {
    rmSync(join(this.dir, path), { recursive: true, force: true });
  }

  close(): void {
    try {
      this.remove(SCRATCH_FOLDER);
    } finally {
      this.#unlock();
    }
  }

  #writeText(path: string, chunks: Iterable<string>, append = false): Written {
    let output: OutputFile | undefined;
    try {
      output = new OutputFile(join(this.dir, path), { append });
      for (const batch of batched(chunks)) output.write(Buffer.from(batch));
    } catch (error) {
      return this.#record(output, error);
    }
    return this.#record(output, undefined);
  }

  #scratchPath(): string {
    return join(SCRATCH_FOLDER, String(this.#scratchFiles++));
  }

  #record(output: OutputFile | undefined, failure: unknown): Written {
    const isFull = ['ENOSPC', 'EDQUOT'].includes(systemCode(failure) ?? '');
    this.ranOutOfSpace ||= isFull;
    const status = failure ? 'cut-short' : output?.trimmed ? 'trimmed' : 'saved';
    return { size: output?.size ?? 0, whole: status === 'saved', status, error: isFull ? DISK_FULL : failure };
  }
}

export function asJson<T>(data: T): Document<T> {
  return { data, format: (redacted) => jsonChunks(redacted, 2) };
}

function* spaces(length: number): Generator<string> {
  for (let left = length; left > 0; left -= 65_536) yield ' '.repeat(Math.min(left, 65_536));
}
