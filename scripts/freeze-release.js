// `npm run freeze -- CHECKOUT`: saves what a built checkout of a release writes and offers, under fixtures/releases.
// First write that folder's program.ts, which this compiles with the release's own declarations.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, cpSync, existsSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { run } from '../test/helpers/cli.js';
import { filesUnder, read, ROOT, temporaryFolder, writeFiles } from '../test/helpers/files.js';
import { exportsOf, startReleaseCluster, typeErrorsIn } from '../test/helpers/release.js';

assert.ok(process.argv[2], 'Name a built checkout of the release.');
const checkout = resolve(process.argv[2]);
const commit = execFileSync('git', ['-C', checkout, 'rev-parse', '--short=7', 'HEAD'], { encoding: 'utf8' }).trim();
const frozen = join(ROOT, 'fixtures/releases', commit);
assert.ok(!existsSync(join(frozen, 'logs')), `${commit} is frozen already.`);

test(`freeze ${commit}`, async (t) => {
  const program = join(checkout, 'frozen-program.ts');
  copyFileSync(join(frozen, 'program.ts'), program);
  t.after(() => rmSync(program));
  assert.equal(typeErrorsIn(program), '');

  const { args, dir, env, project } = await startReleaseCluster(t);
  const cwd = temporaryFolder(t);
  const output = async (...args) => {
    const { code, stdout, stderr } = await run(process.execPath, [join(checkout, 'dist/cli.js'), ...args], {
      env,
      cwd,
    });
    assert.ok(code === 0 || code === 2, stderr);
    return stdout;
  };
  const save = async (file, ...args) => writeFiles(cwd, { [file]: await output(...args) });

  await output(...args, '--k8s-resources');
  cpSync(dir, join(cwd, 'logs'), { recursive: true });
  writeFiles(dir, { '.hidden': 'A bundle leaves this out, and says so.' });
  await output('bundle', dir, '--anonymize', '--out', 'bundle.tar.gz');
  await save('dump.json', 'dump', '-ojson', '--record', 'dump-recording.json');
  await output('doctor', '--record', 'doctor-recording.json');
  await save('doctor.json', 'doctor', '-ojson', '--replay', 'doctor-recording.json');
  await save('ssh-config.json', 'ssh-config', '-ojson', '--replay', 'doctor-recording.json');
  await save('analyze.json', 'analyze', 'logs', '-ojson');
  await save('status.json', 'status', '-ojson');
  await save('clusters.json', 'clusters', '-ojson', '--project', project);

  const overview = await output('--help');
  for (const [, command] of overview.matchAll(/^ {2}([a-z-]+) /gm))
    await save(`help/${command}.txt`, command, '--help');
  writeFiles(cwd, {
    'help/overview.txt': overview,
    'exports.json': `${JSON.stringify(exportsOf(checkout), null, 2)}\n`,
    'shim.yaml': 'version: 1\nkops: /bin/echo\nflags:\n  - --redact\n  - --max-file-size=200M\n',
  });

  for (const file of filesUnder(cwd)) {
    assert.ok(!read(cwd, file).includes(`${tmpdir()}/`), `${file} holds a path of this machine.`);
    chmodSync(join(cwd, file), 0o644);
  }
  cpSync(cwd, frozen, { recursive: true });
});
