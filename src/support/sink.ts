import { Gunzip, Gzip } from 'minizlib';

export type Write = (chunk: Uint8Array) => void;

/**
 * A stage of a pipeline that is synchronous throughout, so that nothing queues between the socket and the disk.
 * It may not keep a chunk, whose bytes can be overwritten once `write` returns.
 */
export interface Sink {
  write: Write;
  end: () => void;
}

/** The bytes are not gzip, or are truncated. */
export class DamagedArchive extends Error {
  override message = 'the archive is damaged';
}

/** A view of the same memory. */
export function asBuffer(chunk: Uint8Array): Buffer {
  return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
}

export function gunzipInto(write: Write): Sink {
  // The library hands its options to zlib, whose default chunks are so small that the writes would dominate.
  const options: object = { chunkSize: 2 ** 17 };
  return through(new Gunzip(options), write);
}

export function gzipInto(write: Write): Sink {
  return through(new Gzip({ level: 1 }), write);
}

function through(stream: Gunzip | Gzip, write: Write): Sink {
  let isDamaged = false;
  stream.on('data', write).on('error', () => (isDamaged = true));
  const check = (): void => {
    if (isDamaged) throw new DamagedArchive();
  };
  return {
    write(chunk) {
      stream.write(asBuffer(chunk));
      check();
    },
    end() {
      stream.end();
      stream.close();
      check();
    },
  };
}
