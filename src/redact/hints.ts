// Finds the few lines of a log that may hold a secret, without decoding the others. Every byte of a redacted folder
// passes through here, and as one regular expression the same search takes several times as long.
import { NAME_HINTS } from './names.js';
import { SHAPE_HINTS } from './shapes.js';
import { Sieve, type Pattern } from './sieve.js';

/** The first lines of a Secret's values, as YAML and as JSON. */
const DATA_HINTS = ['data:', 'data": {'].flatMap((start) => [`${start}\n`, `${start}\r`]);
/** A URL's password is known only by its @, and a bootstrap token by the place of its dot. */
const WORDS = [...NAME_HINTS, ...SHAPE_HINTS, ...DATA_HINTS].filter((hint) => hint.length >= 3);
const [DOT, AT] = [0x2e, 0x40];
const ANY = Array.from({ length: 256 }, (_, byte) => byte);
const ALPHANUMERIC = [...Buffer.from('abcdefghijklmnopqrstuvwxyz0123456789')];
const IS_ALPHANUMERIC = Uint8Array.from(ANY, (byte) => Number(ALPHANUMERIC.includes(byte)));

/** The sieve sees four bytes of a word, at one of two shifts. A ? stands for a byte beside a word that is too short. */
const PARTS = WORDS.flatMap((word) => [word, word.length > 3 ? word.slice(1) : `?${word}`])
  .map((part) => `${part}?`.slice(0, 4).toLowerCase())
  .sort();
/** Of a token it sees enough to tell it from a time's fraction or a file's extension. */
const TOKEN_PART = 12;
const TOKEN_DOTS = [2, 3];

/** The numbers of groups share out the sieve's bits so that about one pair in a hundred of a log is in doubt. */
const SIEVE = new Sieve([
  ...groupsOf(/^\?/, 2),
  ...groupsOf(/\?$/, 4),
  ...groupsOf(/^[^?]+$/, 6),
  ['@?', '?@'].map(patternOf),
  TOKEN_DOTS.map((dot) => Array.from({ length: TOKEN_PART }, (_, place) => (place === dot ? [DOT] : ALPHANUMERIC))),
]);

/** The words that start with each two bytes. */
const STARTING = new Array<Buffer[] | undefined>(2 ** 10).fill(undefined);
for (const word of WORDS.map((each) => Buffer.from(each))) (STARTING[startOf(word, 0)] ??= []).push(word);

/** Returns a search for a position within the next line that may hold a secret, or -1. It only goes forward. */
export function hintFinder(bytes: Uint8Array): (from: number) => number {
  const ends = SIEVE.doubts(bytes);
  let next = 0;
  return (from) => {
    for (; next < ends.length; next++) {
      const hint = hintBefore(bytes, ends[next] ?? 0, from);
      if (hint >= 0) return hint;
    }
    return -1;
  };
}

/** Where the hint starts whose part in the sieve ends here, or -1. A word's part starts within a byte of the word. */
function hintBefore(bytes: Uint8Array, end: number, from: number): number {
  for (let at = Math.max(end - 5, from); at < end - 2; at++) if (startsWord(bytes, at)) return at;
  for (let at = Math.max(end - 2, from); at < end; at++) if (bytes[at] === AT) return at;
  for (const place of TOKEN_DOTS) {
    const at = end - TOKEN_PART + place;
    if (at >= from && bytes[at] === DOT && isTokenDot(bytes, at)) return at;
  }
  return -1;
}

function startsWord(bytes: Uint8Array, at: number): boolean {
  const words = STARTING[startOf(bytes, at)];
  if (!words) return false;
  for (const word of words) {
    let same = 0;
    while (same < word.length && ((bytes[at + same] ?? 0) | 0x20) === ((word[same] ?? 0) | 0x20)) same++;
    if (same === word.length) return true;
  }
  return false;
}

/** Five bits of each of two bytes, the same for a letter in either case. */
function startOf(bytes: Uint8Array, at: number): number {
  return (((bytes[at] ?? 0) & 31) << 5) | ((bytes[at + 1] ?? 0) & 31);
}

/** Whether exactly 16 small letters and digits follow, and they are not a fraction's digits and unit. */
function isTokenDot(bytes: Uint8Array, dot: number): boolean {
  let end = dot + 1;
  let hasLetter = false;
  for (; end <= dot + 17 && IS_ALPHANUMERIC[bytes[end] ?? 0]; end++)
    hasLetter ||= end < dot + 15 && (bytes[end] ?? 0) > 0x39;
  return end === dot + 17 && hasLetter;
}

function groupsOf(kind: RegExp, count: number): Pattern[][] {
  const patterns = [...new Set(PARTS)].filter((part) => kind.test(part)).map(patternOf);
  const bound = (group: number): number => Math.round((group * patterns.length) / count);
  return Array.from({ length: count }, (_, group) => patterns.slice(bound(group), bound(group + 1)));
}

function patternOf(part: string): Pattern {
  return part.split('').map((each) => (each === '?' ? ANY : [...Buffer.from(each + each.toUpperCase())]));
}
