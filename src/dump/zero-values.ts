// kops prints Go structs, so a field at its zero value is left out unless the struct holds it by pointer.
import { isRecord } from '../support/collections.js';

/** Go maps, whose entries are kept even when empty. */
const MAPS = new Set(['labels', 'resourceManagerTags', 'acceleratorTopologyIds']);
/** JSON has these as strings, so their zero value is "0". */
const INT64_FIELDS = new Set(['id', 'diskSizeGb', 'provisionedIops', 'provisionedThroughput', 'seconds']);

/** The fields that Go holds by pointer, each with its parent's key. */
const POINTER_FIELDS = new Map([
  ['automaticRestart', 'scheduling'],
  ['value', 'items'],
]);

/** A copy as kops would print it. Keys are sorted, so that REST, the SDK and a recording give the same output. */
export function withoutZeroValues(value: unknown, ownKey = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutZeroValues(item, ownKey));
  if (!isRecord(value)) return value;
  const keys = Object.keys(value).sort();
  if (MAPS.has(ownKey)) return Object.fromEntries(keys.map((key) => [key, withoutZeroValues(value[key], key)]));
  const copy: Record<string, unknown> = {};
  for (const key of keys) if (!isZeroValue(key, value[key], ownKey)) copy[key] = withoutZeroValues(value[key], key);
  return copy;
}

function isZeroValue(key: string, value: unknown, parentKey: string): boolean {
  if (value === null) return true;
  if (Array.isArray(value)) return value.length === 0;
  if (isRecord(value)) return MAPS.has(key) && Object.keys(value).length === 0;
  if (value === '0') return INT64_FIELDS.has(key);
  return !value && POINTER_FIELDS.get(key) !== parentKey;
}
