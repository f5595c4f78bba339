import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Linter } from 'eslint';
import { noImportCycle } from '../../scripts/no-import-cycle.js';
import { read, temporaryFolder } from '../helpers/files.js';

const config = {
  files: ['**/*.ts'],
  plugins: { local: { rules: { noImportCycle } } },
  rules: { 'local/noImportCycle': 2 },
};

function lintFirstFile(t, files) {
  const cwd = temporaryFolder(t, { 'a.ts': "import './b.js';", ...files });
  return new Linter({ cwd }).verify(read(cwd, 'a.ts'), config, join(cwd, 'a.ts')).map(({ message }) => message);
}

for (const source of [
  "import { a } from '../a.js';",
  "import type { A } from '../a.js';",
  "export type { A } from '../a.js';",
  "export * from '../a.js';",
  "const load = () => import('../a.js');",
  "type A = import('../a.js').A;",
]) {
  test(`a cycle that closes with ${source} is reported`, (t) => {
    assert.deepEqual(lintFirstFile(t, { 'b.ts': "import './inner/c.js';", 'inner/c.ts': source }), [
      'Import cycle: a.ts -> b.ts -> inner/c.ts -> a.ts',
    ]);
  });
}

test('a file is not blamed for a cycle among others, a comment, a package or a missing file', (t) => {
  const files = {
    'b.ts': "import './c.js'; // import './a.js';",
    'c.ts': "import './b.js'; import 'a.js'; import './missing.js';",
  };
  assert.deepEqual(lintFirstFile(t, files), []);
});
