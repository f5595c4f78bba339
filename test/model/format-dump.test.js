import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import YAML from 'yaml';
import { formatDump } from '../../src/model/index.js';

const format = (dump, as) => [...formatDump(dump, as)].join('');

const WORDS =
  'y n yes No ON off true false False null ~ << = .inf .NaN 0x 0o 0b e E e+ --- ... 2026-01-01 T10:00:00Z 12:30 http://a abcde'.split(
    ' ',
  );
const piece = fc.constantFrom(
  ...WORDS,
  ...' \n\n\t\r-+._:,#&*!|>\'"%@`?[]{}\\/0179aé🚀\0\u001b\u007f\u0085\u00a0\u2028\ufeff',
  '\ud800',
  ' \n',
  '\n ',
);
const text = fc.oneof(
  fc.string({ unit: piece, maxLength: 3 }),
  fc.string({ unit: piece }),
  fc.string({ unit: fc.constantFrom(...'a# \t\n\n') }),
  fc.string({ unit: piece, minLength: 1 }).map((each) => each.repeat(120)),
  fc.string({ unit: 'binary' }),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    text,
    fc.constantFrom(true, false, null, 0, -1, 1.5, 1e21, 1e-7),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));
const dumps = fc.record({ resources: fc.array(value, { maxLength: 4 }), vpc: value }, { noNullPrototype: true });
const SEEDED = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 1500) };

for (const version of ['1.1', '1.2']) {
  test(`YAML reads back to the same data under ${version}`, () => {
    fc.assert(
      fc.property(dumps, (dump) => assert.deepEqual(YAML.parse(format(dump), { version }), dump)),
      SEEDED,
    );
  });
}

test('JSON reads back to the same data, and neither format holds a raw control character', () => {
  const check = (dump) => {
    assert.deepEqual(JSON.parse(format(dump, 'json')), dump);
    for (const as of ['json', 'yaml']) assert.doesNotMatch(format(dump, as).replace(/[\n\t]/g, ''), /\p{Cc}/u);
  };
  fc.assert(fc.property(dumps, check), SEEDED);
});

test("YAML has kops' layout", () => {
  const dump = { vpc: { id: 'on' }, resources: [{ z: [[1], {}], a: 'x\ny\n', b: ' \n', c: 'k: v', ip: '10.0.0.1' }] };
  assert.equal(
    format(dump),
    `resources:\n- a: |\n    x\n    y\n  b: " \\n"\n  c: 'k: v'\n  ip: 10.0.0.1\n  z:\n  - - 1\n  - {}\nvpc:\n  id: "on"\n`,
  );
  assert.deepEqual([format({}), format({}, 'json')], ['{}\n', '{}\n']);
});

test('no chunk holds more than one resource', () => {
  const resources = Array.from({ length: 50 }, () => ({ text: 'x'.repeat(1000) }));
  for (const as of ['yaml', 'json'])
    assert.ok([...formatDump({ resources }, as)].every((chunk) => chunk.length < 1100));
});

test('an unknown format is refused', () => assert.throws(() => formatDump({}, 'xml'), { code: 'USAGE' }));
