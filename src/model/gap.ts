import { messageOf } from '../support/errors.js';
import { printable } from '../support/text.js';
import type { Missing } from './cluster.js';

/**
 * Something that could not be obtained. Its text may be raw, and a subtype may carry more, such as the error.
 * So gaps go through `toMissing` before they are returned, printed or stored.
 */
export interface Gap {
  /** What is missing, such as `zone us-central1-b` or a file's path. */
  part: string;
  reason: string;
}

export function gapFromError(part: string, error: unknown): Gap {
  return { part, reason: messageOf(error) };
}

/** The public form of gaps: safe to print, in the same order, and each only once even if two sources report it. */
export function toMissing(gaps: readonly Gap[]): Missing[] {
  const missing = gaps.map(({ part, reason }) => ({ part: printable(part), reason: printable(reason) }));
  return [...new Map(missing.map((each) => [`${each.part}\n${each.reason}`, each])).values()];
}
