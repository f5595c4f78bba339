import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Linter } from 'eslint';
import config from '../../eslint.config.js';
import { ROOT } from '../helpers/files.js';

const layers = { ...config.find(({ plugins }) => plugins?.local), files: ['**/*.js'] };

for (const [file, source, isAllowed] of [
  ['dump/a.js', "import '../gce/compute.js';", true],
  ['analyze/rules/cluster/a.js', "import '../../../model/node.js'; import '../machine/b.js';", true],
  ['dump/a.js', "import '../collect/options.js';", false],
  ['collect/a.js', "import '../doctor/diagnose.js';", false],
  ['ssh/a.js', "export * from '../gce/compute.js';", false],
  ['model/a.js', "await import('../index.js');", false],
  ['folder/a.js', 'await import(`../${name}/b.js`);', false],
]) {
  test(`src/${file} may ${isAllowed ? '' : 'not '}hold ${source}`, () => {
    const messages = new Linter({ cwd: ROOT }).verify(source, layers, join(ROOT, 'src', file));
    assert.deepEqual(
      messages.map(({ ruleId }) => ruleId),
      isAllowed ? [] : ['local/layers'],
    );
  });
}
