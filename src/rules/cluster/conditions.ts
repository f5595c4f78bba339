import type { ClusterNode } from '../../model/node.js';
import { seenSince } from '../../diagnose/evidence.js';
import type { Verdict } from '../../diagnose/rule.js';

/** A node's bad conditions of these types, as evidence. */
export function quoteConditions(
  { name, registration }: ClusterNode,
  file: string,
  types: RegExp,
  now: number,
): Pick<Verdict, 'evidence' | 'seen'> {
  const troubles = (registration?.troubles ?? []).filter(({ type }) => types.test(type));
  return {
    evidence: troubles.map(({ type, status, message }) => ({
      file,
      text: `${name} has ${type}=${status}: ${message}`,
    })),
    seen: seenSince(troubles[0]?.since, now),
  };
}
