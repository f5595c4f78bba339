import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import { formatTable, printable, shellQuote } from '../../src/support/text.js';

test('printable text cannot move the cursor, start a line or turn its direction', () => {
  assert.equal(printable('a\u001b[2J\r\n\u009b\u202eé'), 'a\\u001b[2J\\u000d\\u000a\\u009b\\u202eé');
});

test('a table aligns its columns and marks empty cells', () => {
  assert.equal(
    formatTable([
      ['A', 'B'],
      ['long', ''],
      ['\n', 'x'],
    ]),
    'A       B\nlong    -\n\\u000a  x\n',
  );
});

test('a real shell reads a quoted word back unchanged', () => {
  const piece = fc.constantFrom(...'\'"`$\\ \n\t;&|<>(){}[]*?~#!=-aé', '$(echo x)');
  const words = fc.sample(fc.string({ unit: piece }), { seed: 1, numRuns: 500 });
  const output = execFileSync('sh', ['-c', `printf '%s\\0' ${words.map(shellQuote).join(' ')}`], { encoding: 'utf8' });
  assert.deepEqual(output.split('\0').slice(0, -1), words);
});
