import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { unreadable } from '../support/files.js';

const CHUNK_BYTES = 2 ** 18;

/**
 * A file's bytes, decompressed if it is a `.gz`. With `reusesChunks`, each chunk may be overwritten by the next,
 * which spares a fast reader the garbage.
 */
export async function* readFolderFile(
  dir: string,
  path: string,
  { reusesChunks = false } = {},
): AsyncGenerator<Uint8Array> {
  const whole = join(dir, path);
  try {
    // The pipeline passes errors on to the stream that it returns.
    if (path.endsWith('.gz'))
      yield* pipeline(createReadStream(whole), createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined);
    else yield* reusesChunks ? readIntoOneBuffer(whole) : createReadStream(whole, { highWaterMark: CHUNK_BYTES });
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

/** Synchronous, since with every core busy a read would wait for its thread far longer than it takes. */
function* readIntoOneBuffer(path: string): Generator<Uint8Array> {
  const [file, buffer] = [openSync(path, 'r'), Buffer.allocUnsafe(CHUNK_BYTES)];
  try {
    for (let size = readSync(file, buffer); size > 0; size = readSync(file, buffer)) yield buffer.subarray(0, size);
  } finally {
    closeSync(file);
  }
}

/** A file's bytes as they are on disk. */
export async function* readStoredBytes(dir: string, path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(join(dir, path), { highWaterMark: CHUNK_BYTES });
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

/** At most `length` bytes from a file's end, or none if it cannot be read. Whoever reads it whole reports that. */
export function readFileEnd(dir: string, path: string, length: number): Buffer {
  let file: number | undefined;
  try {
    file = openSync(join(dir, path), 'r');
    const buffer = Buffer.alloc(length);
    return buffer.subarray(0, readSync(file, buffer, 0, length, Math.max(fstatSync(file).size - length, 0)));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
