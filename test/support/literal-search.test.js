import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { LiteralSearch } from '../../src/support/literal-search.js';

const lowerCase = (bytes) => bytes.toString('latin1').replace(/[A-Z]/g, (letter) => letter.toLowerCase());
const inOrder = (hits) => hits.toSorted((a, b) => a.start - b.start || a.value - b.value);

function hitsOf(literals, bytes) {
  const hits = [];
  const search = new LiteralSearch(literals.map((literal, index) => [literal, index]));
  search.search(bytes, (start, end, value) => hits.push({ start, end, value }));
  return hits;
}

function hitsByIndexOf(literals, bytes) {
  const text = lowerCase(bytes);
  return literals.flatMap((literal, value) => {
    const wanted = lowerCase(Buffer.from(literal));
    const hits = [];
    for (let start = text.indexOf(wanted); start >= 0; start = text.indexOf(wanted, start + 1))
      hits.push({ start, end: start + wanted.length, value });
    return hits;
  });
}

test('it finds exactly what indexOf finds, in the order of the text', () => {
  // So few characters make overlaps common. Several of them differ from another by the same bit as a capital does.
  const unit = fc.constantFrom('a', 'A', 'b', '!', ' ', '\0', '@', '`', '\n', '*', 'é', 'É');
  const literal = fc.oneof(
    ...[4, 12, 30].map((maxLength) => fc.string({ unit, minLength: 1, maxLength, size: 'max' })),
  );
  const piece = fc.record({
    filler: fc.string({ unit, maxLength: 6 }),
    which: fc.nat(),
    change: fc.constantFrom(
      (text) => text,
      (text) => text.toUpperCase(),
      (text) => text.slice(1),
      (text) => text.slice(0, -1),
    ),
  });
  const check = (literals, pieces, alignment) => {
    const text = pieces.map(({ filler, which, change }) => filler + change(literals[which % literals.length])).join('');
    const bytes = Buffer.from(`${'a'.repeat(alignment)}${text}aaaa`).subarray(alignment, -4);
    const hits = hitsOf(literals, bytes);
    const expected = inOrder(hitsByIndexOf(literals, bytes));
    assert.deepEqual(inOrder(hits), expected);
    assert.deepEqual(
      hits.map(({ start }) => start),
      expected.map(({ start }) => start),
    );
  };
  const literals = fc.array(literal, { minLength: 1, maxLength: 6 });
  fc.assert(fc.property(literals, fc.array(piece), fc.nat(7), check), { seed: 7, numRuns: 1000 });
});

test('a literal of any length is found at every place in a long text', () => {
  const sentence = 'Out of memory: Killed';
  const literals = Array.from(sentence, (_, index) => sentence.slice(0, index + 1));
  // Copies are an odd distance apart, so over the shifts they lie across every boundary of a power of two.
  for (let shift = 0; shift < 101; shift++) {
    const bytes = Buffer.from('x'.repeat(shift) + sentence.padStart(101, 'x').repeat(170));
    assert.deepEqual(inOrder(hitsOf(literals, bytes)), inOrder(hitsByIndexOf(literals, bytes)));
  }
});

test('a literal with several values hits once for each', () => {
  assert.deepEqual(inOrder(hitsOf(['OOM', 'oom'], Buffer.from('an Oom'))), [
    { start: 3, end: 6, value: 0 },
    { start: 3, end: 6, value: 1 },
  ]);
});

test('an empty literal is refused', () => {
  assert.throws(() => new LiteralSearch([['', 1]]), /empty literal/);
});
