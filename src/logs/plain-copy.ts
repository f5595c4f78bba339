// The merge reads any part of a log by itself. One that is compressed or encoded is first written out as plain lines.
import { join } from 'node:path';
import { readFileStart } from '../folder/read-file.js';
import { isStoredPlain, readLog } from '../folder/read-log.js';
import { gapFromError, type Gap } from '../model/gap.js';
import { Landing } from '../open/landing.js';
import { expectedFailure } from '../support/errors.js';
import type { Scratch } from '../support/temporary-folder.js';
import { blocksOf } from './blocks.js';
import { isStructured, toPlainText } from './plain-text.js';

export interface Copying {
  scratch: Scratch;
  signal: AbortSignal;
  onGap: (gap: Gap) => void;
}

/** Gives a function from a log's path below `dir` to where its plain text is. Of a damaged log, the start is kept. */
export function plainCopier(dir: string, { scratch, signal, onGap }: Copying): (file: string) => Promise<string> {
  let landing: Landing | undefined;
  async function* plainChunks(file: string): AsyncGenerator<Buffer> {
    try {
      for await (const { bytes } of blocksOf(readLog(dir, file), toPlainText)) yield Buffer.from(bytes);
    } catch (error) {
      onGap(gapFromError(file, expectedFailure(error)));
    }
  }
  return async (file) => {
    const start = readFileStart(join(dir, file));
    if (start.length > 0 && isStoredPlain(start) && !isStructured(start)) return join(dir, file);
    landing ??= new Landing(await scratch.folder(), 'the folder', signal);
    return landing.save(file, plainChunks(file));
  };
}
