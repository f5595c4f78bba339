import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { finished, pipeline } from 'node:stream/promises';
import { parseJson } from './collections.js';
import { MAX_TEXT_MIB, readText, TooLarge, unreadable } from './files.js';
import { nestingProblem } from './nesting.js';

/** A recording of 100,000 instances stays below this. */
const LARGEST_JSON_MIB = 2048;

/** The data in a JSON file, or `undefined` if it is not JSON. */
export async function readJson(path: string, what: string, longestString = MAX_TEXT_MIB * 2 ** 20): Promise<unknown> {
  const size = (await stat(path).catch(() => undefined))?.size ?? 0;
  if (size > LARGEST_JSON_MIB * 2 ** 20) throw unreadable(`${what} ${path}`, new TooLarge(LARGEST_JSON_MIB));
  const data =
    size <= longestString ? parseJson(await readText(path, what, { maxMib: MAX_TEXT_MIB })) : await parseInPieces(path);
  const problem = nestingProblem(data);
  if (problem) throw unreadable(`${what} ${path}`, new Error(problem), 'Check that it is the right file.');
  return data;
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
