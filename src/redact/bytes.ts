// The stages between a log's bytes and the disk: decompress, redact, compress again.
import { asBuffer, DamagedArchive, gunzipInto, gzipInto, type Sink, type Write } from '../support/sink.js';
import { archiveDetector, binaryFormatOf, HEAD_BYTES } from './formats.js';
import type { OnSecret } from './secret.js';
import { redactInto, type RedactOptions } from './text.js';

const GZIP_SIGNATURE = Buffer.of(0x1f, 0x8b);
/** Inflating is synchronous, and can make a thousand times as much. */
const INFLATE_BYTES = 2 ** 13;

/** Its message completes "The file is left out: ...". */
export class Uninspectable extends Error {}

/** A gzipped log comes out gzipped. Both methods throw `Uninspectable` for a file that is not text. */
export function redactBytesInto(write: Write, onSecret: OnSecret, options: RedactOptions = {}): Sink {
  const asText = (next: Write): Sink => onlyText(redactInto(next, onSecret, options));
  return chooseByHead(GZIP_SIGNATURE.length, (head) =>
    head.subarray(0, GZIP_SIGNATURE.length).equals(GZIP_SIGNATURE) ? withinGzip(write, asText) : asText(write),
  );
}

function onlyText(sink: Sink): Sink {
  const startsArchive = archiveDetector();
  const checked: Sink = {
    write: (chunk) => (startsArchive(asBuffer(chunk)) ? refuse('text with an archive in it') : sink.write(chunk)),
    end: sink.end,
  };
  return chooseByHead(HEAD_BYTES, (head) => {
    const format = binaryFormatOf(head);
    return format ? refuse(format) : checked;
  });
}

function withinGzip(write: Write, stage: (next: Write) => Sink): Sink {
  const zip = gzipInto(write);
  const inner = stage(zip.write);
  const unzip = gunzipInto(inner.write);
  return {
    write(chunk) {
      for (let start = 0; start < chunk.length; start += INFLATE_BYTES)
        refuseIfDamaged(() => unzip.write(chunk.subarray(start, start + INFLATE_BYTES)));
    },
    end() {
      try {
        refuseIfDamaged(unzip.end);
      } finally {
        // What came before a cut is then still an archive that opens.
        inner.end();
        zip.end();
      }
    },
  };
}

function refuseIfDamaged(step: () => void): void {
  try {
    step();
  } catch (error) {
    if (error instanceof DamagedArchive) refuse('a damaged archive');
    throw error;
  }
}

function refuse(format: string): never {
  throw new Uninspectable(`it is ${format}, which cannot be redacted`);
}

/** Holds back the first `length` bytes, to choose a sink by them. */
function chooseByHead(length: number, choose: (head: Buffer) => Sink): Sink {
  let head = Buffer.alloc(0);
  let sink: Sink | undefined;
  const start = (): Sink => {
    sink = choose(head);
    sink.write(head);
    return sink;
  };
  return {
    write(chunk) {
      if (sink) return sink.write(chunk);
      head = Buffer.concat([head, chunk]);
      if (head.length >= length) start();
    },
    end: () => (sink ?? start()).end(),
  };
}
