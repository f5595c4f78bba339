// Runs a user's command on a node. Unlike our own commands it may change something, so it is never retried.
import type { Client } from 'ssh2';
import { Channels } from '../ssh/channels.js';
import { withScope } from '../support/deadline.js';
import { messageOf } from '../support/errors.js';
import { excerpt, shellQuote } from '../support/text.js';
import { CommandAnswer, type Answer } from './command-answer.js';
import { nodeDeadline } from './node-session.js';
import { newToken, scriptFor, TIMED_OUT } from './script.js';

const ANSWERED = new Error('the command has ended');

interface RunOptions {
  connect: (signal: AbortSignal) => Promise<Client>;
  /** Covers the login too. */
  timeoutMs: number;
  maxBytes: number;
  signal: AbortSignal;
}

/** A failure is part of the answer, together with the output until then. It rejects only if `signal` aborts. */
export async function runOnce(command: string, { connect, timeoutMs, maxBytes, signal }: RunOptions): Promise<Answer> {
  const deadline = nodeDeadline(timeoutMs);
  const endsAt = performance.now() + timeoutMs;
  const token = newToken();
  const answer = new CommandAnswer(token, maxBytes);
  try {
    await withScope({ signal, deadline }, async (scoped, { abort }) => {
      const channels = new Channels(await connect(scoped), () => Promise.reject(new Error('it may have run already')));
      // A job left by the login can hold the channel open, so we do not wait for it to close.
      void answer.ended.then(() => abort(ANSWERED));
      const script = (): string =>
        scriptFor([{ command: inShell(command), encoding: 'counted' }], {
          token,
          asRoot: false,
          // Closing the channel would not stop the command, so the node does that itself.
          secondsLeft: Math.max(endsAt - performance.now(), 100) / 1000,
        });
      const { onStdout, onStderr } = answer;
      const status = await channels.run(() => ({ command: script(), onStdout, onStderr }), 0, scoped);
      if (answer.hasExited) return;
      if (status === TIMED_OUT) throw deadline.reason();
      throw new Error(`the node's shell ended early: ${excerpt(answer.noise) || `exit status ${status}`}`);
    });
    return answer.result(undefined);
  } catch (error) {
    signal.throwIfAborted();
    return answer.result(error === ANSWERED ? undefined : messageOf(error));
  }
}

/** Without --norc, a bash under sshd would read .bashrc, and greet again. Descriptor 3 is the script's own. */
function inShell(command: string): string {
  return `(exec 3>&-; set -- ${shellQuote(command)}; command -v bash >/dev/null && exec bash --norc -c -- "$1"; exec sh -c -- "$1")`;
}
