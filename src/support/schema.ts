import * as v from 'valibot';

/** Where data breaks a schema, as `items.0.name should be string`. It never quotes the data. */
export function schemaProblem(schema: v.GenericSchema, data: unknown): string | undefined {
  const issue = v.safeParse(schema, data, { abortEarly: true }).issues?.[0];
  if (!issue) return undefined;
  const place = v.getDotPath(issue) ?? 'the top level';
  if (issue.expected === 'never') return `${place} is not a known key`;
  return issue.input === undefined ? `${place} is missing` : `${place} should be ${issue.expected ?? 'valid'}`;
}
