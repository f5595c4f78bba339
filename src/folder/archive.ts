// A log folder as one .tar.gz.
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, readdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { extract, pack } from 'tar-stream';
import { DumpError, messageOf } from '../support/errors.js';
import { withTemporaryFolder } from '../support/temporary-folder.js';

const TOP_FOLDER = 'kops-logs';
/** After each chunk, gzip waits for the main thread, which may be busy. */
const CHUNK_BYTES = 2 ** 21;
const MAX_GIB = 64;
const MAX_ENTRIES = 1_000_000;

/** Entries have no owner, and nothing else of this machine. */
export async function packFolder(
  dir: string,
  paths: AsyncIterable<string>,
  out: string,
  signal: AbortSignal,
): Promise<void> {
  const tar = pack();
  const addAll = async (): Promise<void> => {
    for await (const path of paths) {
      const { size } = await stat(join(dir, path));
      await pipeline(
        createReadStream(join(dir, path), { highWaterMark: Math.min(size + 1, CHUNK_BYTES) }),
        tar.entry({ name: `${TOP_FOLDER}/${path}`, size }),
        { signal },
      );
    }
    tar.finalize();
  };
  await Promise.all([
    pipeline(tar, createGzip({ chunkSize: CHUNK_BYTES / 4 }), createWriteStream(out), { signal }),
    addAll(),
  ]);
}

/**
 * Gives `use` the archive's files in a private folder, which is removed afterwards. Only plain files are taken, and
 * only those whose paths stay inside. `skipped` names the rest.
 */
export function withUnpacked<T>(
  archive: string,
  signal: AbortSignal,
  use: (dir: string, skipped: string[]) => Promise<T>,
): Promise<T> {
  return withTemporaryFolder(async (root) => {
    const skipped = await unpack(archive, root, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      throw new DumpError('FOLDER_INVALID', `Cannot unpack ${archive}: ${messageOf(error)}.`, {
        hint: 'Give a log folder, or a whole .tar.gz of one. It is unpacked under TMPDIR, which needs room for it.',
      });
    });
    return use(await findLogRoot(root), skipped);
  });
}

async function unpack(archive: string, root: string, signal: AbortSignal): Promise<string[]> {
  const tar = extract();
  const skipped: string[] = [];
  let [bytes, entries] = [0, 0];
  const takeAll = async (): Promise<void> => {
    for await (const entry of tar) {
      const { name, type, size } = entry.header;
      if ((bytes += size) > MAX_GIB * 2 ** 30) throw new Error(`it holds more than the limit of ${MAX_GIB} GiB`);
      if (++entries > MAX_ENTRIES) throw new Error(`it holds more than the limit of ${MAX_ENTRIES} files`);
      if (type === 'file' && !name.startsWith('/') && !name.split('/').includes('..')) {
        await mkdir(dirname(join(root, name)), { recursive: true });
        await pipeline(entry, createWriteStream(join(root, name)), { signal });
        continue;
      }
      if (type !== 'directory') skipped.push(name);
      entry.resume();
    }
  };
  // Both must have stopped before the folder is removed.
  const results = await Promise.allSettled([
    takeAll(),
    pipeline(createReadStream(archive), createGunzip(), tar, { signal }),
  ]);
  for (const result of results) if (result.status === 'rejected') throw result.reason;
  return skipped;
}

/** Descends through single wrapper folders, but stops above a folder that holds a node's logs. */
async function findLogRoot(dir: string): Promise<string> {
  const [only, ...others] = await readdir(dir, { withFileTypes: true });
  if (!only?.isDirectory() || others.length > 0) return dir;
  const inner = await readdir(join(dir, only.name));
  return inner.some((name) => /^(journal|kern|kubelet|serial-1)\.log/.test(name))
    ? dir
    : findLogRoot(join(dir, only.name));
}
