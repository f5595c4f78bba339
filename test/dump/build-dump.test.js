import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import YAML from 'yaml';
import { buildDump } from '../../src/dump/build-dump.js';
import { formatDump } from '../../src/model/format-dump.js';

// The keys that have rules of their own for zero values.
const key = fc.constantFrom('id', 'items', 'value', 'resourceManagerTags', 'scheduling', 'automaticRestart');
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('', '0', 'a\nb\n', 0, 1, true, false, null),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(key, tie('value'), { maxKeys: 2, noNullPrototype: true }),
  ),
}));
const machine = fc.dictionary(key, value, { maxKeys: 2 }).map((fields) => ({ instance: { name: 'a', ...fields } }));

test('YAML, JSON and the library leave out the same zero values', () => {
  const check = (machines) => {
    const snapshot = { machines, subnets: [], vpc: 'net' };
    const dump = buildDump(snapshot);
    assert.deepEqual(YAML.parse([...formatDump(dump, 'yaml')].join('')), dump);
    assert.deepEqual(JSON.parse([...formatDump(dump, 'json')].join('')), dump);
  };
  fc.assert(fc.property(fc.array(machine, { maxLength: 20, size: 'max' }), check), { seed: 14, numRuns: 300 });
});
