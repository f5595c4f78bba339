import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { hintFinder } from '../../src/redact/hints.js';
import { LineScanner } from '../../src/redact/lines.js';
import { NAME_HINTS } from '../../src/redact/names.js';
import { mask } from '../../src/redact/secret.js';
import { SHAPE_HINTS } from '../../src/redact/shapes.js';
import { redactText } from '../../src/redact/text.js';
import { jwt, noise, privateKey } from '../helpers/secrets.js';

const TOKEN = ['abc123', 'q1w2e3r4t5y6u7i8'].join('.');
const WORDS = [...NAME_HINTS, ...SHAPE_HINTS].filter((hint) => hint !== '.');

function hintedLines(text) {
  const bytes = Buffer.from(text, 'latin1');
  const next = hintFinder(bytes);
  const lines = [];
  for (let at = next(0); at >= 0; at = next(bytes.indexOf('\n', at) + 1 || bytes.length))
    lines.push(text.slice(0, at).split('\n').length - 1);
  return lines;
}

test('each hint is found at every distance from the start and the end of a text', () => {
  const spellings = [...WORDS.flatMap((word) => [word, word.toUpperCase()]), TOKEN, 'stringData:\n', '"data": {\r'];
  for (const hint of spellings)
    for (let before = 0; before < 16; before++)
      for (let after = 0; after < 10; after++) {
        const text = `${' '.repeat(before)}${hint}${'\xff'.repeat(after)}`;
        assert.deepEqual(hintedLines(text), [0], JSON.stringify(text));
      }
});

test('exactly the lines with a hint are found, among lines that nearly have one', () => {
  const nearly = WORDS.flatMap((word) => [word.slice(1), word.slice(0, -1)]);
  const piece = fc.constantFrom(...WORDS, ...nearly, ...nearly, TOKEN, TOKEN.slice(0, -1), '12:00:01.123456');
  const line = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join('#'));
  const hasHint = (text) => [...WORDS, TOKEN].some((word) => text.toLowerCase().includes(word.toLowerCase()));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 30 }), (lines) => {
      const expected = lines.flatMap((each, index) => (hasHint(each) ? [index] : []));
      assert.deepEqual(hintedLines(`${lines.join('\n')}\n`), expected);
    }),
    { seed: 12, numRuns: 500 },
  );
});

test('skipping the lines without a hint never changes what is redacted', () => {
  const [value, ignore] = [noise(40), () => {}];
  const piece = fc.constantFrom(
    ...WORDS.flatMap((word) => [word, `${word}${value}`]),
    ...[TOKEN, jwt(), privateKey('ec'), value, btoa(value), `https://me:${value}@host`, `curl -u me:${value}`],
    ...['kind: Secret', 'data:', 'stringData:', '"data": {', 'name: DB_PASSWORD', 'value', '--token', 'user', '|'],
  );
  const separator = fc.constantFrom('', ' ', '=', ': ', '\n', '\r\n', '\n  ', '\n  a: ');
  const check = (pieces) => {
    const text = pieces.flat().join('');
    const scanner = new LineScanner({ mayBeCut: false });
    const lines = text.split('\n').map((line) => mask(line, scanner.scan(line), ignore));
    assert.equal(redactText(text, ignore), lines.join('\n'));
  };
  fc.assert(fc.property(fc.array(fc.tuple(piece, separator), { maxLength: 12 }), check), { seed: 5, numRuns: 2000 });
});
