import { checkConnectionOptions } from '../access/connection-options.js';
import { concurrencyOf, NODE_DEFAULTS, type NodeOptions } from '../access/node-selection.js';
import type { DumpOptions } from '../run/options.js';
import { checkAtLeast, DumpError } from '../support/errors.js';

export const DEFAULT_MAX_OUTPUT = 2 ** 20;
/** A string can hold about twice this. */
const MAX_OUTPUT_LIMIT = 2 ** 28;
/** The command is quoted and sent in one SSH packet. */
const MAX_COMMAND_BYTES = 16_000;

export interface ExecOptions extends DumpOptions, NodeOptions {
  /** A line of shell. Each node runs it once, as the SSH user, with no terminal and an empty stdin. */
  command: string;
  /** The time for one node, login included. The command is then stopped. @default 60_000 */
  nodeTimeoutMs?: number | undefined;
  /** How many bytes of each node's stdout, and of its stderr, are kept. @default 1_048_576 */
  maxOutput?: number | undefined;
}

export interface ExecLimits {
  concurrency: number;
  nodeTimeoutMs: number;
  maxOutput: number;
}

/** Validates all the options before any work starts. */
export function resolveLimits(options: ExecOptions): ExecLimits {
  const { command, nodeTimeoutMs = NODE_DEFAULTS.nodeTimeoutMs, maxOutput = DEFAULT_MAX_OUTPUT } = options;
  const concurrency = concurrencyOf(options);
  const refuse = (message: string, hint: string): DumpError => new DumpError('USAGE', message, { hint });
  if (!command || command.trim() === '')
    throw refuse('No command was given.', 'Run it as `kops-gce-dump exec [filters] -- COMMAND`.');
  // An unset shell variable gives an empty filter, which must not mean every node.
  if ([options.nodes, options.instanceGroups, options.roles].some((values) => values?.length === 0))
    throw refuse('A filter is empty.', 'Give it a value, or leave it out to choose every node.');
  if (command.includes('\0') || Buffer.byteLength(command) > MAX_COMMAND_BYTES)
    throw refuse(
      `The command has a NUL byte, or is longer than ${MAX_COMMAND_BYTES} bytes.`,
      'Have the nodes download a script, and run that.',
    );
  checkAtLeast(1, { concurrency, nodeTimeoutMs, maxOutput });
  if (maxOutput > MAX_OUTPUT_LIMIT)
    throw refuse('The limit on output is above 256 MiB.', 'Give a smaller one, or fetch the file with `ssh`.');
  checkConnectionOptions(options);
  return { concurrency: Math.floor(concurrency), nodeTimeoutMs, maxOutput: Math.floor(maxOutput) };
}
