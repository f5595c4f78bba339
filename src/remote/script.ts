// Many commands as one shell script, whose output can be cut back into each command's own.
//
// Marks on both streams say where a command begins and ends, so what a login shell prints is outside them all. The
// script needs no file on the node, whose disk may be full. That rules out here-documents too.
import { shellQuote } from '../support/text.js';

/**
 * A mark is a record separator, a token, a letter and a number. The script holds the separator only as an escape, so a
 * log that quotes the script holds no mark.
 */
const SEPARATOR = 0x1e;
const TOKEN_LENGTH = 32;
const DIGITS = 13;
const MARK_LENGTH = 1 + TOKEN_LENGTH + 1 + DIGITS;

/** `gzip` starts a gzip stream. `length` gives the size of output that is not gzipped. */
const MARKS = { b: 'begin', z: 'gzip', n: 'length', s: 'status', e: 'end' } as const;
export type Mark = (typeof MARKS)[keyof typeof MARKS];

/** A write to a pipe of up to this size is never short. That matters, since uutils' `dd` does not retry one. */
const PIPE_BUF = 4096;
/** What `timeout` exits with. */
export const TIMED_OUT = 124;

/** With -n, sudo fails where it would ask for a password. */
const REAL_SUDO = 'sudo -n';
/** The prefix for a program that needs root. It is empty if the whole script runs as root. */
export const SUDO = '$S';

export interface Command {
  command: string;
  /** The output's size in bytes, where that is known. */
  size?: number | undefined;
  /** Set if the output is compressed already. */
  isArchive?: boolean | undefined;
  /** Set if it may hang after it has begun to print. Its first output is then sent at once. */
  mayStall?: boolean | undefined;
}

interface Step extends Command {
  isGzipped: boolean;
}

interface ScriptOptions {
  token: string;
  /** One sudo for the whole script spares the node a process and three lines of log for each command. */
  asRoot: boolean;
  /** When the node itself stops the commands. gzip ignores the signal, so it can flush what it has buffered. */
  secondsLeft: number;
  /** After a command that took this long, the rest have been requeued, so this one ends. */
  stallMs?: number;
}

export function newToken(): string {
  return crypto.randomUUID().replaceAll('-', '');
}

export function scriptFor(steps: readonly Step[], { token, asRoot, secondsLeft, stallMs }: ScriptOptions): string {
  const step = ({ command, size, isGzipped, mayStall }: Step): string => {
    const send = !isGzipped ? 'counted' : mayStall ? 'eager' : 'zipped';
    const end = stallMs !== undefined && size === undefined ? 'b e; q' : 'b e';
    return `b b; { ${command}; m s $? >&3; } | ${send}; ${end}`;
  };
  const script = [
    // Debian keeps ip and sysctl off an ordinary user's PATH. Errors are told apart by their English words.
    'export PATH="$PATH:/usr/local/sbin:/usr/sbin:/sbin" LC_MESSAGES=C LANGUAGE=',
    `S="${asRoot ? '' : REAL_SUDO}"`,
    'exec 3>&1',
    `m() { printf "\\036%s%s%0${DIGITS}d" ${token} "$1" "$2"; }`,
    // The time in hundredths of a second, with no process started for it.
    'b() { t0=$t; read -r t _ 2>/dev/null </proc/uptime; t=${t%.*}${t#*.}; m "$1" 0; m "$1" 0 >&2; }',
    `q() { [ $((t - t0)) -lt ${Math.ceil((stallMs ?? 0) / 10)} ] || exit 0; }`,
    'zipped() { trap "" TERM; m z 0; exec gzip -1; }',
    // gzip cannot be told to flush, so the first block is a gzip stream of its own.
    `eager() { trap "" TERM; m z 0; dd bs=${PIPE_BUF} count=1 2>/dev/null | gzip -1; zipped; }`,
    // tee opens a pipe of ours, as the channel may be a socket. If tee fails, the echo makes the length wrong.
    'counted() { m n $({ tee /dev/fd/4 >&3 || echo; } 4>&1 | wc -c); }',
    ...steps.map(step),
  ].join('; ');
  return `exec ${asRoot ? `${REAL_SUDO} ` : ''}timeout ${secondsLeft.toFixed(1)} sh -c ${shellQuote(script)}`;
}

/** Returns a function that takes a stream's chunks, and passes on its marks and the bytes between them. */
export function splitAtMarks(
  token: string,
  onBytes: (bytes: Buffer) => void,
  onMark: (mark: Mark | undefined, value: number) => void,
): (chunk: Buffer) => void {
  const start = Buffer.concat([Buffer.of(SEPARATOR), Buffer.from(token)]);
  let held = Buffer.alloc(0);
  return (chunk) => {
    let rest = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    for (let at = rest.indexOf(start); at >= 0 && at + MARK_LENGTH <= rest.length; at = rest.indexOf(start)) {
      if (at > 0) onBytes(rest.subarray(0, at));
      const tail = rest.toString('latin1', at + start.length, at + MARK_LENGTH);
      onMark(MARKS[tail.charAt(0) as keyof typeof MARKS], Number(tail.slice(1)));
      rest = rest.subarray(at + MARK_LENGTH);
    }
    // Only what could be the start of a mark waits for the next chunk.
    const last = rest.subarray(-MARK_LENGTH);
    const maybe = last.subarray(Math.max(last.lastIndexOf(SEPARATOR), 0));
    const shared = Math.min(maybe.length, start.length);
    held = Buffer.from(maybe.compare(start, 0, shared, 0, shared) === 0 ? maybe : []);
    if (rest.length > held.length) onBytes(rest.subarray(0, rest.length - held.length));
  };
}
