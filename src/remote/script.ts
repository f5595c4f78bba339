// Many commands as one shell script, whose output can be cut back into each command's own.
//
// Marks on both streams say where a command begins and ends, so what a login shell prints is outside them all. The
// script needs no file on the node, whose disk may be full. That rules out here-documents too.
import { shellQuote } from '../support/text.js';

/** A record separator, a token, a letter and three digits. The script holds the first only as an escape, so a log that quotes the script holds no mark. */
const SEPARATOR = 0x1e;
const TOKEN_LENGTH = 32;
const MARK_LENGTH = 1 + TOKEN_LENGTH + 4;

/** `zip` means that the rest of this command's output is gzipped. */
const MARKS = { b: 'begin', z: 'zip', s: 'status', e: 'end' } as const;
export type Mark = (typeof MARKS)[keyof typeof MARKS];

/** Smaller output is not worth a process on the node. */
const MIN_GZIP_BYTES = 16_384;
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
  /** Set for text that may be large. */
  isBulky?: boolean | undefined;
  /** Set if it may hang after it has begun to print. Its first output is then sent as it comes. */
  mayStall?: boolean | undefined;
}

interface ScriptOptions {
  token: string;
  usesGzip: boolean;
  /** One sudo for the whole script spares the node a process and three lines of log for each command. */
  asRoot: boolean;
  /** When the node itself stops the commands. gzip ignores the signal, so it can flush what it has buffered. */
  secondsLeft: number;
  /** After a command that took this long, the rest have been requeued, so this one ends. */
  stallMs: number;
}

export function newToken(): string {
  return crypto.randomUUID().replaceAll('-', '');
}

export function scriptFor(
  commands: readonly Command[],
  { token, usesGzip, asRoot, secondsLeft, stallMs }: ScriptOptions,
): string {
  const isZipped = ({ isBulky, size = Infinity }: Command): boolean =>
    usesGzip && Boolean(isBulky) && size >= MIN_GZIP_BYTES;
  const step = (each: Command): string => {
    const run = `{ ${each.command}; m s $? >&3; }`;
    const end = each.size === undefined ? 'b e; q' : 'b e';
    if (!isZipped(each)) return `b b; ${run}; ${end}`;
    const head = each.mayStall ? `dd bs=${MIN_GZIP_BYTES} count=1 2>/dev/null; ` : '';
    return `b b; ${run} | { trap "" TERM; ${head}m z 0; exec gzip -1; }; ${end}`;
  };
  const script = [
    // Debian keeps ip and sysctl off an ordinary user's PATH. Errors are told apart by their English words.
    'export PATH="$PATH:/usr/local/sbin:/usr/sbin:/sbin" LC_MESSAGES=C LANGUAGE=',
    `S="${asRoot ? '' : REAL_SUDO}"`,
    'exec 3>&1',
    `m() { printf "\\036%s%s%03d" ${token} "$1" "$2"; }`,
    // The time in hundredths of a second, with no process started for it.
    'b() { t0=$t; read -r t _ 2>/dev/null </proc/uptime; t=${t%.*}${t#*.}; m "$1" 0; m "$1" 0 >&2; }',
    `q() { [ $((t - t0)) -lt ${Math.ceil(stallMs / 10)} ] || exit 0; }`,
    ...commands.map(step),
  ].join('; ');
  const wrappers = [asRoot && REAL_SUDO, commands.some(isZipped) && `timeout ${secondsLeft.toFixed(1)}`];
  return ['exec', ...wrappers.filter(Boolean), 'sh -c', shellQuote(script)].join(' ');
}

/** Returns a function that takes a stream's chunks, and passes on its marks and the bytes between them. */
export function splitAtMarks(
  token: string,
  onBytes: (bytes: Buffer) => void,
  onMark: (mark: Mark | undefined, status: number) => void,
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
