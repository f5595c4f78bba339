import { Uninspectable, redactBytesInto } from '../redact/bytes.js';
import type { SecretKind } from '../redact/secret.js';
import type { Sink } from '../support/sink.js';
import { OutputFile } from './output-file.js';

/** Where a source has cut a log, its first line may hold the half of a secret that cannot be told for one. */
const LONGEST_CUT_LINE = 8192;
/** A smaller log that is refused is read to its end. To stop it costs a channel, and all that was to follow on that. */
const WORTH_STOPPING_BYTES = 2 ** 20;

export type Tally = Partial<Record<SecretKind, number>>;

export interface Pipeline {
  redacts: boolean;
  /** Applied to all text after it is redacted. */
  rewrite?: ((text: string) => string) | undefined;
  maxBytes: number | undefined;
  /** A source that sends this much may have left out the start. */
  cutAt: number | undefined;
}

/** One attempt at a log: decompress, redact, trim, disk. Trimming first could cut a secret in two and keep half. */
export class Attempt {
  readonly output: OutputFile;
  readonly tally: Tally = {};
  /** As the source sent them. */
  received = 0;
  /** Why nothing of it may be kept, if so. */
  refusal: Uninspectable | undefined;
  readonly #pipeline: Pipeline;
  #sink: Sink | undefined;
  #firstLine: number | undefined;

  constructor(path: string, pipeline: Pipeline) {
    const { redacts, rewrite, maxBytes } = pipeline;
    const output = (this.output = new OutputFile(path, { maxBytes }));
    const write = (chunk: Uint8Array): void => {
      if (chunk.length > 0)
        this.#firstLine ??= chunk.subarray(0, LONGEST_CUT_LINE).indexOf(0x0a) + 1 || LONGEST_CUT_LINE;
      output.write(chunk);
    };
    const count = (kind: SecretKind): void => void (this.tally[kind] = (this.tally[kind] ?? 0) + 1);
    this.#pipeline = pipeline;
    this.#sink = redacts ? redactBytesInto(write, count, rewrite) : { write, end: () => undefined };
  }

  readonly write = (chunk: Uint8Array): void => {
    this.received += chunk.length;
    try {
      this.#sink?.write(chunk);
    } catch (error) {
      // After a failure the stages are in no state to go on.
      this.#sink = undefined;
      if (!(error instanceof Uninspectable)) throw error;
      this.refusal = error;
    }
    if (this.refusal && this.received > WORTH_STOPPING_BYTES) throw this.refusal;
  };

  /** An archive whose source broke off is not damaged for that. */
  end(isComplete: boolean): void {
    const { redacts, cutAt = Infinity } = this.#pipeline;
    const sink = this.#sink;
    this.#sink = undefined;
    try {
      sink?.end();
    } catch (error) {
      if (!(error instanceof Uninspectable)) throw error;
      if (isComplete) this.refusal = error;
    } finally {
      this.output.close(redacts && this.received >= cutAt ? this.#firstLine : 0);
    }
  }
}
