// The program of one scanning thread. A failure ends it, and reaches its parent as an error.
import { parentPort, workerData } from 'node:worker_threads';
import { LineFinder } from './line-finder.js';
import type { RulePatterns } from './patterns.js';
import { scanFile, type ScanTask } from './scan-file.js';

const finder = new LineFinder(workerData as RulePatterns[]);
parentPort?.on(
  'message',
  (task: ScanTask) => void scanFile(task, finder).then((scan) => parentPort?.postMessage(scan)),
);
