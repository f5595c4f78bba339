import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import YAML from 'yaml';
import { buildDump, formatSnapshot } from '../../src/dump/build-dump.js';

// So few keys and values that neighbours often agree in a place, and then differ in one thing.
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

test('YAML, JSON and the library agree on instances that are nearly alike', () => {
  const check = (machines) => {
    const snapshot = { machines, subnets: [], vpc: 'net' };
    const dump = buildDump(snapshot);
    assert.deepEqual(YAML.parse([...formatSnapshot(snapshot, 'yaml')].join('')), dump);
    assert.deepEqual(JSON.parse([...formatSnapshot(snapshot, 'json')].join('')), dump);
  };
  fc.assert(fc.property(fc.array(machine, { maxLength: 20, size: 'max' }), check), { seed: 14, numRuns: 300 });
});
