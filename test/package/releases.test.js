// What each release wrote and offered must keep working. Nobody regenerates these fixtures.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import YAML from 'yaml';
import { openLogFolder, parseDump } from '../../src/index.js';
import { cli, run, succeeds } from '../helpers/cli.js';
import { filesUnder, read, readJson, ROOT } from '../helpers/files.js';

const RELEASES = join(ROOT, 'fixtures/releases');

/** Each command's name, or each flag with its argument and its choices. */
function offeredIn(help) {
  const entries = help.replace(/\n {4,}/g, ' ').match(/^ {2}(?!kops-gce-dump)\S.*/gm);
  return entries.flatMap((entry) => {
    const [name] = entry.trim().split('  ');
    const choices = /choices: (.*?)(?:, default|\))/.exec(entry)?.[1].split(', ') ?? [];
    return [name, ...choices.map((choice) => `${name} ${choice}`)];
  });
}

/** Why the firewall check passed is text for people, and no promise. */
function withoutProse(document) {
  for (const finding of document.findings ?? [])
    if (finding.check === 'firewall') finding.reason = typeof finding.reason;
  return document;
}

for (const release of readdirSync(RELEASES)) {
  const path = (name) => join(RELEASES, release, name);
  const output = async (...args) => JSON.parse((await succeeds(cli([...args, '-ojson']))).stdout);

  describe(`release ${release}`, { concurrency: 2 }, () => {
    test('its recordings give the outputs that they gave', async () => {
      for (const recording of ['dump-recording.json', 'doctor-recording.json'])
        assert.deepEqual(await output('dump', '--replay', path(recording)), parseDump(read(path('dump.json'))));
      for (const command of ['doctor', 'ssh-config']) {
        const replayed = await output(command, '--replay', path('doctor-recording.json'));
        assert.deepEqual(withoutProse(replayed), withoutProse(readJson(path(`${command}.json`))));
      }
    });

    test('its log folder opens whole', async () => {
      const folder = await openLogFolder(path('logs'));
      assert.deepEqual(folder.manifest, readJson(path('logs/manifest.json')));
      const files = folder.nodes.flatMap((node) => node.files);
      const paths = [...files, ...folder.lists, ...folder.podLogs].map((file) => file.path);
      assert.deepEqual([...paths, 'manifest.json'].sort(), filesUnder(path('logs')));
      for (const file of files) assert.equal(Buffer.byteLength(await text(folder.read(file))), file.record.size);
      for (const list of folder.lists) {
        const objects = [];
        for await (const object of folder.objects(list)) objects.push(object);
        assert.deepEqual(objects, YAML.parse(read(path(`logs/${list.path}`))).items);
      }
    });

    test("its shim's config is read", async () => {
      const shim = (...args) =>
        succeeds(
          run(process.execPath, [join(ROOT, 'dist/shim.js'), ...args], {
            env: { KOPS_GCE_SHIM_CONFIG: path('shim.yaml') },
          }),
        );
      assert.equal((await shim('get', 'clusters')).stdout, 'get clusters\n');
      assert.match((await shim('toolbox', 'dump', '--replay', path('dump-recording.json'))).stdout, /REDACTED/);
    });

    for (const page of readdirSync(path('help'))) {
      test(`nothing is lost from ${page}`, async () => {
        const command = page === 'overview.txt' ? [] : [page.replace('.txt', '')];
        const offered = offeredIn((await succeeds(cli([...command, '--help']))).stdout);
        const lost = offeredIn(read(path(`help/${page}`))).filter((each) => !offered.includes(each));
        assert.deepEqual(lost, []);
      });
    }

    test('a program written against its types still compiles', async () => {
      const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2022 --types node'.split(' ');
      const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
      const { code, stdout } = await run(process.execPath, [tsc, ...flags, path('program.ts')], { cwd: ROOT });
      assert.deepEqual({ code, stdout }, { code: 0, stdout: '' });
    });
  });
}
