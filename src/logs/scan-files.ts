import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { abortable } from '../support/deadline.js';
import { LineFinder } from './line-finder.js';
import { patternsOf, type RulePatterns } from './patterns.js';
import { scanFile, type ScanTask } from './scan-file.js';
import type { LogScan } from './scan-log.js';

/** Less than this is scanned before a thread would have started. */
const WORTH_THREADS_BYTES = 64 * 2 ** 20;
/** Each costs about 20 MB, and more of them than this only wait for the disk. */
const MOST_THREADS = 8;
/** About how much gzip shrinks a log. */
const GZIP_RATIO = 10;

/** Scans the files on all cores, the largest first so that the threads end together. */
export async function scanFiles<Task extends ScanTask & { size: number }>(
  tasks: Task[],
  rules: readonly RulePatterns[],
  signal: AbortSignal,
): Promise<Map<Task, LogScan>> {
  const weigh = ({ path, size }: Task): number => (path.endsWith('.gz') ? size * GZIP_RATIO : size);
  const scans = new Map<Task, LogScan>();
  if (tasks.reduce((sum, task) => sum + weigh(task), 0) < WORTH_THREADS_BYTES) {
    const finder = new LineFinder(rules);
    for (const task of tasks) scans.set(task, await abortable(scanFile(task, finder), signal));
    return scans;
  }
  const waiting = tasks.toSorted((a, b) => weigh(a) - weigh(b));
  const threads = Array.from({ length: Math.min(availableParallelism(), MOST_THREADS, tasks.length) }, () =>
    startThread(rules.map(patternsOf)),
  );
  const keepBusy = async (thread: Worker): Promise<void> => {
    for (let task = waiting.pop(); task; task = waiting.pop()) {
      thread.postMessage(task);
      const [scan] = (await once(thread, 'message')) as [LogScan];
      scans.set(task, scan);
    }
  };
  try {
    await abortable(Promise.all(threads.map(keepBusy)), signal);
    return scans;
  } finally {
    await Promise.all(threads.map((thread) => thread.terminate()));
  }
}

/** The libraries for pools of threads load files of their own, which a command in one file does not have. */
function startThread(workerData: RulePatterns[]): Worker {
  // A caller's own flags, such as --eval or --input-type, are no use to a thread and can keep it from starting.
  const options = { workerData, execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 8 } };
  return typeof BUILT_SCAN_THREAD === 'string'
    ? new Worker(BUILT_SCAN_THREAD, { ...options, eval: true })
    : new Worker(new URL('scan-thread.js', import.meta.url), options);
}
