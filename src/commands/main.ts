import { constants } from 'node:os';
import { runDeadline } from '../run/context.js';
import { withScope } from '../support/deadline.js';
import { DumpError } from '../support/errors.js';
import { formatTable, printable } from '../support/text.js';
import { EXIT, type Command } from './command.js';
import { splitCommand } from './kops-syntax.js';
import { parseFlags } from './parse-flags.js';
import { Reporter } from './reporter.js';
import { columnsOf, openStdin, printChunks, readStdin } from './stdio.js';

const COMMANDS = new Map<string, { summary: string; load: () => Promise<{ command: Command }> }>([
  [
    'dump',
    {
      summary: 'list the machines, and collect their logs (also: toolbox dump)',
      load: () => import('./dump.js'),
    },
  ],
  ['analyze', { summary: 'say what broke, from a folder of logs', load: () => import('./analyze.js') }],
  ['logs', { summary: 'search the logs of all nodes and pods, in order of time', load: () => import('./logs.js') }],
  ['status', { summary: 'say what is broken in a live cluster, and what changed', load: () => import('./status.js') }],
  ['bundle', { summary: 'make a redacted archive of a folder of logs, to share', load: () => import('./bundle.js') }],
  ['clusters', { summary: "list a project's kops clusters", load: () => import('./clusters.js') }],
  ['ssh', { summary: 'log in to a node, or run a command on it', load: () => import('./ssh.js') }],
  ['exec', { summary: 'run a command on many nodes at once', load: () => import('./exec.js') }],
  ['doctor', { summary: 'say for each node whether SSH can work, and why not', load: () => import('./doctor.js') }],
  [
    'ssh-config',
    { summary: 'print an OpenSSH config with a Host for each node', load: () => import('./ssh-config.js') },
  ],
  [
    'ssh-user',
    { summary: 'print the one SSH user that a log collector should use', load: () => import('./ssh-user.js') },
  ],
  ['ssh-keys', { summary: 'print the ssh-keys metadata value for an image', load: () => import('./ssh-keys.js') }],
]);

/** Runs one command line to its end, and then ends the process, whatever a library has left open. */
export async function main(argv: readonly string[]): Promise<never> {
  const reporter = new Reporter();
  const interruption = new AbortController();
  let exitCode: number = EXIT.error;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // Once only, so that a second signal ends the process at once.
    process.once(name, () => {
      exitCode = 128 + constants.signals[name];
      interruption.abort(new Error(`Stopped by ${name}.`));
    });
  }
  // Google's library warns whenever it finds no metadata server, as on any laptop.
  process.removeAllListeners('warning').on('warning', ({ name, message }) => {
    if (name !== 'MetadataLookupWarning') reporter.show({ type: 'warning', message: printable(message) });
  });
  try {
    exitCode = await dispatch(argv, reporter, interruption.signal);
  } catch (error) {
    if (interruption.signal.aborted) reporter.write(`${(interruption.signal.reason as Error).message}\n`);
    else reporter.showError(error);
  }
  await reporter.close();
  process.exit(exitCode);
}

async function dispatch(argv: readonly string[], reporter: Reporter, interrupted: AbortSignal): Promise<number> {
  const asksForHelp = argv[0] === 'help';
  const { words, rest } = splitCommand(asksForHelp ? [...argv.slice(1), '--help'] : argv, [...COMMANDS.keys()]);
  const name = words.join(' ').replace(/^toolbox dump$/, 'dump');
  const entry = COMMANDS.get(name);
  if (!entry) {
    await printChunks([answerWithoutCommand(name, rest)], interrupted);
    return EXIT.ok;
  }
  const { command } = await entry.load();
  const { flags, args, help } = parseFlags(name, command, rest);
  reporter.verbosity = flags.v ?? 0;
  return withScope({ signal: interrupted, deadline: runDeadline(flags.timeout || undefined) }, async (signal) => {
    const print = (chunks: Iterable<string>): Promise<boolean> =>
      reporter.withoutStatusLine(() => printChunks(chunks, signal));
    if (flags.help) return print([help(columnsOf(process.stdout))]).then(() => EXIT.ok);
    return command.run(flags as never, args, {
      env: process.env,
      signal,
      print,
      emit: (event) => reporter.show(event),
      report: (text) => reporter.report(text),
      withoutStatusLine: (work) => reporter.withoutStatusLine(work),
      showActivity: (text) => reporter.progress.showActivity(text),
      watchBytes: (count) => (reporter.progress.countBytes = count),
      columns: { stdout: columnsOf(process.stdout), stderr: columnsOf(process.stderr) },
      readStdin: () => readStdin(signal),
      stdin: () => openStdin(signal),
    });
  });
}

function answerWithoutCommand(name: string, rest: string[]): string {
  if (name === 'version' || (name === '' && rest.includes('--version'))) return `${BUILT_VERSION}\n`;
  if (['', 'toolbox'].includes(name) && rest.some((flag) => flag === '--help' || flag === '-h')) return overview();
  throw new DumpError('USAGE', name ? `"${name}" is not a command.` : 'No command was given.', {
    hint: `Use one of ${[...COMMANDS.keys()].join(', ')}, or run \`kops-gce-dump --help\`.`,
  });
}

function overview(): string {
  return `Usage: kops-gce-dump COMMAND [options]

Inspects a kops cluster on Google Compute Engine. It never changes the cloud.

Commands:
${formatTable([...COMMANDS].map(([name, { summary }]) => [`  ${name}`, summary]))}
Run \`kops-gce-dump COMMAND --help\` for a command's options.
\`kops-gce-dump --version\` prints the version.
`;
}
