import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseDuration } from '../../src/support/duration.js';

test('reads Go durations, and days', () => {
  const cases = {
    0: 0,
    '90s': 90_000,
    '1d12h': 129_600_000,
    '1h30m': 5_400_000,
    '1.5m': 90_000,
    '5m0s': 300_000,
    '-1s': -1000,
    '+.5s': 500,
    '2ms': 2,
    '1000µs': 1,
  };
  for (const [text, ms] of Object.entries(cases)) assert.equal(parseDuration(text), ms, text);
});

test('refuses anything else', () => {
  for (const text of ['', '90', 's', '1w', '1s 2s', '1s-2s', '--1s', '.s', '1S', '1m5'])
    assert.equal(parseDuration(text), undefined, text);
});
