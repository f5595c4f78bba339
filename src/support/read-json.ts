import { constants } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { finished, pipeline } from 'node:stream/promises';
import { parseJson } from './collections.js';
import { readText } from './files.js';

/** The data in a JSON file of any size, or `undefined` if it is not JSON. */
export async function readJson(
  path: string,
  what: string,
  longestString = constants.MAX_STRING_LENGTH,
): Promise<unknown> {
  const size = (await stat(path).catch(() => undefined))?.size ?? 0;
  return size <= longestString ? parseJson(await readText(path, what)) : parseInPieces(path);
}

/** Several times slower than `JSON.parse`, so it is kept for files that do not fit in a string. */
async function parseInPieces(path: string): Promise<unknown> {
  const [{ parserStream }, { Assembler }] = await Promise.all([
    import('stream-json'),
    import('stream-json/assembler.js'),
  ]);
  const tokens = parserStream({ streamValues: false });
  const assembler = Assembler.connectTo(tokens);
  try {
    await pipeline(createReadStream(path), tokens);
    await finished(tokens);
  } catch {
    return undefined;
  }
  return assembler.current;
}
