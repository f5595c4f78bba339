// The records of many logs as one stream in order of time. Within a file, lines keep their order.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createContext, Script } from 'node:vm';
import TinyQueue from 'tinyqueue';
import { gapFromError, type Gap } from '../model/gap.js';
import { DumpError, systemCode } from '../support/errors.js';
import { unreadable } from '../support/files.js';
import { Cursor, type LogEntry, type PlainLog } from './cursor.js';
import { lineFinderFor, type Search } from './search.js';
import { Twins } from './twins.js';

/** All the logs share this much for the records that they have read ahead. */
const READ_AHEAD_BYTES = 24 * 2 ** 20;
const MOST_AHEAD_IN_ONE = 65_536;
const BATCH_RECORDS = 1000;
const BATCH_MS = 50;
const STUCK_MS = 5000;

interface Merging {
  signal: AbortSignal;
  onGap: (gap: Gap) => void;
}

/** Gives batches, none of them empty. Of records with one time, those of the earlier log come first. */
export async function* mergeLogs(
  logs: readonly PlainLog[],
  search: Search,
  { signal, onGap }: Merging,
): AsyncGenerator<LogEntry[]> {
  const quota = Math.min(Math.ceil(READ_AHEAD_BYTES / logs.length), MOST_AHEAD_IN_ONE);
  const finding = { ...search, findLine: lineFinderFor(search) };
  const queue = new TinyQueue(
    logs.map((log, place) => ({ cursor: new Cursor(log, finding, quota), place })),
    (a, b) => a.cursor.reached - b.cursor.reached || a.place - b.place,
  );
  const twins = new Twins(logs);
  const nextBatch = (): LogEntry[] => {
    const batch: LogEntry[] = [];
    const endsAt = performance.now() + BATCH_MS;
    for (let first = queue.pop(); first; first = queue.pop()) {
      const { cursor } = first;
      try {
        const found = cursor.step();
        if (found && !twins.isTwin(found, cursor.log)) batch.push(found.entry);
        if (!cursor.isDone) queue.push(first);
        if (found ? batch.length >= BATCH_RECORDS : performance.now() > endsAt) break;
      } catch (error) {
        if (!systemCode(error)) throw error;
        onGap(gapFromError(cursor.log.file, unreadable('it', error)));
      }
    }
    return batch;
  };
  const read = search.grep ? unlessStuck(nextBatch) : nextBatch;
  while (queue.length > 0) {
    // Timers and signal handlers run only between batches.
    await nextTurn();
    signal.throwIfAborted();
    const batch = read();
    if (batch.length > 0) yield batch;
  }
}

/** A script's timeout is the one thing that can stop a regular expression that backtracks without end. */
function unlessStuck<T>(work: () => T): () => T {
  const [script, context] = [new Script('work()'), createContext({ work })];
  return () => {
    try {
      return script.runInContext(context, { timeout: STUCK_MS, displayErrors: false }) as T;
    } catch (error) {
      if (systemCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new DumpError('USAGE', `The pattern of --grep took more than ${STUCK_MS / 1000}s on a few lines.`, {
        hint: 'Write it without a repeat inside a repeat, as in (a+)+, and with fewer of `.*`.',
      });
    }
  };
}
