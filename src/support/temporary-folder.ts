import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unwritable } from './files.js';

/** Private folders that are made only when they are needed, and removed together. */
export class Scratch {
  readonly #folders: string[] = [];

  async folder(): Promise<string> {
    const folder = await mkdtemp(join(tmpdir(), 'kops-gce-dump-')).catch((cause: unknown) => {
      throw unwritable(`in ${tmpdir()}, the folder that TMPDIR chooses`, cause);
    });
    this.#folders.push(folder);
    return folder;
  }

  async remove(): Promise<void> {
    for (const folder of this.#folders.splice(0)) await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function withScratch<T>(use: (scratch: Scratch) => Promise<T>): Promise<T> {
  const scratch = new Scratch();
  try {
    return await use(scratch);
  } finally {
    await scratch.remove();
  }
}

/** The folder is private, and is removed when `use` ends. */
export function withTemporaryFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  return withScratch(async (scratch) => use(await scratch.folder()));
}
