import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readJson } from '../../src/support/read-json.js';
import { read, readRecording, recordingPath, temporaryFile } from '../helpers/files.js';

test('a file past the longest string is read in pieces, to the same data', async () => {
  assert.deepEqual(await readJson(recordingPath('awkward-strings'), 'it', 10), readRecording('awkward-strings'));
});

test('such a file is not JSON when it is cut short', async (t) => {
  assert.equal(await readJson(temporaryFile(t, read(recordingPath('minimal')).slice(0, -20)), 'it', 10), undefined);
});
