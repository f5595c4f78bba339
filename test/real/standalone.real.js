import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { cli, refuses, run, succeeds } from '../helpers/cli.js';
import { ROOT } from '../helpers/files.js';
import { copyAlone, testAsKops } from '../helpers/single-file.js';

const EXECUTABLE = join(ROOT, 'dist/kops-gce-dump');
const build = () => run(process.execPath, ['scripts/standalone.js'], { cwd: ROOT });

if (String(process.config.variables.node_shared) === 'true') {
  test('a Node that is not one file cannot build it, and says so', () => refuses(build(), /no libnode/));
} else {
  await succeeds(build());
  testAsKops(EXECUTABLE);

  test('under any other name, it is the command', async (t) => {
    const command = copyAlone(t, EXECUTABLE, 'renamed');
    const folder = join(ROOT, 'fixtures/broken-cluster');
    for (const args of [
      ['--version'],
      ['analyze', folder],
      ['analyze', folder, '-o', 'html'],
      ['logs', folder, '--level', 'warning'],
      ['completion', 'zsh'],
    ])
      assert.deepEqual(await command(args), await cli(args));
  });
}
