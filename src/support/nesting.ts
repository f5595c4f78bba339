/** The schemas of custom resources, which are the deepest data that people have, stay under 100. */
export const MAX_DEPTH = 256;
export const TOO_DEEP = `it is nested deeper than the limit of ${MAX_DEPTH} levels`;

/** A thousand clusters that each merge the same hundred settings stay below this. */
export const MOST_VALUES_BY_ALIASES = 250_000;
export const TOO_MANY_BY_ALIASES = `its aliases stand for more than the limit of ${MOST_VALUES_BY_ALIASES} values`;

/**
 * Why data is not safe to walk by recursion, if so. `mostValues` stops a few lines of YAML from standing for
 * billions, which they can by aliases.
 */
export function nestingProblem(data: unknown, mostValues = Infinity): string | undefined {
  let values = 0;
  const check = (value: unknown, level: number): string | undefined => {
    if (++values > mostValues) return TOO_MANY_BY_ALIASES;
    if (typeof value !== 'object' || value === null) return undefined;
    if (level > MAX_DEPTH) return TOO_DEEP;
    for (const member of Array.isArray(value) ? value : Object.values(value)) {
      const problem = check(member, level + 1);
      if (problem) return problem;
    }
    return undefined;
  };
  return check(data, 1);
}
