import { distinct } from '../support/collections.js';
import { excerpt } from '../support/text.js';
import type { Resource } from './compute.js';

export type SerialConsole = Resource<'serialPort'>;

/** The kernel's first words. */
const BOOT = 'Linux version ';
const USER_FAILURE = /(?:error creating|failed to create) user\b.*/gi;
const MAX_FAILURES = 5;

/** The guest agent's failures to create a user, since the last boot. */
export function userFailures({ contents = '' }: SerialConsole): string[] {
  const lastBoot = contents.slice(Math.max(contents.lastIndexOf(BOOT), 0));
  return distinct(lastBoot.match(USER_FAILURE) ?? [])
    .slice(0, MAX_FAILURES)
    .map((line) => excerpt(line));
}

export function reachesBackToBoot({ contents = '', start = '0' }: SerialConsole): boolean {
  return contents.includes(BOOT) || start === '0';
}

/** A console with only what the two functions above read. The rest echoes boot scripts, which can hold secrets. */
export function trimConsole(serial: SerialConsole): SerialConsole {
  const boot = serial.contents?.includes(BOOT) ? [BOOT] : [];
  return { contents: [...boot, ...userFailures(serial)].join('\n'), start: serial.start };
}
