/** The schemas of custom resources, which are the deepest data that people have, stay under 100. */
export const MAX_DEPTH = 256;
export const TOO_DEEP = `it is nested deeper than the limit of ${MAX_DEPTH} levels`;

/** A thousand clusters that each merge the same hundred settings stay below this. */
export const MAX_ALIAS_VALUES = 250_000;
export const TOO_MANY_ALIAS_VALUES = `its aliases stand for more than the limit of ${MAX_ALIAS_VALUES} values`;

/**
 * Why data is not safe to walk by recursion, if so. `maxValues` stops a few lines of YAML from standing for
 * billions, which they can by aliases.
 */
export function nestingProblem(data: unknown, maxValues = Infinity): string | undefined {
  let values = 0;
  const check = (value: unknown, level: number): string | undefined => {
    if (++values > maxValues) return TOO_MANY_ALIAS_VALUES;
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
