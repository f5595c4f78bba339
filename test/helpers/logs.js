// Made-up log lines, a minute apart, and the analysis of a folder that holds them.
import { analyzeFolder } from '../../src/index.js';
import { temporaryFolder } from './files.js';

const timeAt = (minute) => new Date(Date.UTC(2026, 7, 16, 10, 0, minute * 60));
const clock = (minute) => `${timeAt(minute).toISOString().slice(11, 19)}.000412`;
const day = (minute) => String(timeAt(minute).getUTCDate()).padStart(2, '0');

/** `message` starts with its level and a space. */
export const klog = (minute, message) => `${message[0]}08${day(minute)} ${clock(minute)}    2210 ${message.slice(2)}\n`;

export const journal = (minute, program, message, host = 'host') =>
  `Aug ${day(minute)} ${clock(minute)} ${host} ${program}${program === 'kernel' ? '' : '[940]'}: ${message.trimEnd()}\n`;

export const during = (from, to, line) =>
  Array.from({ length: to - from + 1 }, (_, index) => line(from + index)).join('');

export const quiet = (minute) => journal(minute, 'systemd', 'Finished logrotate.service - Rotate log files.');

export const NO_CONTROLLER =
  'W main.go:133] got error running nodeup (will retry in 30s): failed to get node config from server: Post "https://127.10.0.3:3988/bootstrap": dial tcp 127.10.0.3:3988: connect: connection refused';
export const NO_ETCD =
  'F instance.go:232] Error creating leases: error creating storage factory: context deadline exceeded';
export const SERVING = 'I secure_serving.go:213] Serving securely on [::]:443';
export const OUT_OF_MEMORY = 'Out of memory: Killed process 702 (containerd) total-vm:1800220kB, anon-rss:901000kB';

export const nodeupWaits = (from, to) =>
  during(from, to, (minute) => journal(minute, 'nodeup', klog(minute, NO_CONTROLLER)));

export const analyzeFiles = (t, files) => analyzeFolder(temporaryFolder(t, files));

/** Each finding as `status id on nodes from cause`. */
export const outline = ({ findings }) =>
  findings.map(({ status, id, nodes, causedBy }) =>
    [status, id, nodes.length > 0 && `on ${nodes.join()}`, causedBy && `from ${causedBy}`].filter(Boolean).join(' '),
  );

export const listOf = (kind, items) => JSON.stringify({ apiVersion: 'v1', items, kind: `${kind}List`, metadata: {} });
