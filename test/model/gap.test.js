import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gapFromError, toMissing } from '../../src/model/gap.js';

test('the public form of a gap has only its part and reason, and both are safe to print', () => {
  const gap = { part: 'zone \u001b[2J', reason: 'two\nlines', zone: 'a', error: new Error('inner detail') };
  assert.deepEqual(toMissing([gap]), [{ part: 'zone \\u001b[2J', reason: 'two\\u000alines' }]);
});

test('a gap that two sources report is listed once, where it first appeared', () => {
  const pods = { part: 'the pods', reason: 'forbidden' };
  const sameWords = { part: 'the', reason: 'pods forbidden' };
  const otherReason = { part: 'the pods', reason: 'timed out' };
  const gaps = [pods, sameWords, gapFromError('the pods', new Error('forbidden')), otherReason];
  assert.deepEqual(toMissing(gaps), [pods, sameWords, otherReason]);
});
