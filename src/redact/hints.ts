// Finds the few lines of a log that may hold a secret, so that the others need not be decoded.
import { distinct } from '../support/collections.js';
import { LiteralSearch } from '../support/literal-search.js';
import { FIELD_HINTS } from './blocks.js';
import { COLOUR_HINTS, ESCAPE_HINTS } from './decoded-line.js';
import type { KnownSecrets } from './known-secrets.js';
import { NAME_HINTS } from './names.js';
import { SHAPE_HINTS } from './shapes.js';

/** A bootstrap token's only hint is a dot, which every line has, so `tokenDots` looks for those. */
export const HINTS = distinct([...NAME_HINTS, ...SHAPE_HINTS, ...FIELD_HINTS, ...COLOUR_HINTS, ...ESCAPE_HINTS]).filter(
  (hint) => hint !== '.',
);
const DOT = 0x2e;
const TOKEN_SECRET_LENGTH = 16;

let hints: LiteralSearch<undefined> | undefined;

/** Returns a function that gives the offset of the first hint at or after `from`, or -1. `from` must never decrease. */
export function hintFinder(bytes: Buffer, known?: KnownSecrets): (from: number) => number {
  const offsets = tokenDots(bytes);
  hints ??= new LiteralSearch(HINTS.map((literal) => [literal, undefined]));
  hints.search(bytes, (start) => offsets.push(start));
  for (const { start } of known?.find(bytes) ?? []) offsets.push(start);
  offsets.sort((a, b) => a - b);
  let next = 0;
  return (from) => {
    while ((offsets[next] ?? Infinity) < from) next++;
    return offsets[next] ?? -1;
  };
}

function tokenDots(bytes: Buffer): number[] {
  const dots: number[] = [];
  for (let at = bytes.indexOf(DOT); at >= 0; at = bytes.indexOf(DOT, at + 1))
    if (isTokenSecret(bytes, at + 1)) dots.push(at);
  return dots;
}

/** Exactly 16 lower-case letters and digits. A duration's fraction can be as long, but has letters only as its unit. */
function isTokenSecret(bytes: Buffer, start: number): boolean {
  const end = start + TOKEN_SECRET_LENGTH;
  if (end > bytes.length || isLetter(bytes[end]) || isDigit(bytes[end])) return false;
  let hasLetter = false;
  for (let at = start; at < end; at++) {
    if (isLetter(bytes[at])) hasLetter ||= at < end - 2;
    else if (!isDigit(bytes[at])) return false;
  }
  return hasLetter;
}

function isLetter(byte = 0): boolean {
  return byte >= 0x61 && byte <= 0x7a;
}

function isDigit(byte = 0): boolean {
  return byte >= 0x30 && byte <= 0x39;
}
