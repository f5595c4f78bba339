import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { dumpCluster } from '../../src/index.js';
import { cli, refuses, succeeds, untilGone } from '../helpers/cli.js';
import { withHeldClock } from '../helpers/clock.js';
import { forbidden, googleError, startCompute, whenPath } from '../helpers/compute-server.js';
import { kopsData, read, temporaryFolder } from '../helpers/files.js';

const LOGGED_IN = `case "$*" in *--force-auth-refresh) token=renewed;; *) token=cached;; esac
echo 'WARNING: a notice' >&2
echo '{"credential": {"access_token": "'$token'", "id_token": "SECRET"},
  "configuration": {"properties": {"core": {"account": "me@example.com", "project": "example-project"}}}}'`;
const LAPSED = `[ "$2" = get-value ] && echo example-project && exit
printf 'ERROR: (gcloud.config.config-helper) Reauthentication failed.\\nPlease run:\\n' >&2; exit 1`;

/** No state store, no token and no default credentials. */
async function laptop(t, script, options) {
  const compute = await startCompute(t, 'minimal', options);
  const bin = temporaryFolder(t, { gcloud: `#!/bin/sh\necho "$*" >> "\${0%/*}/calls"\n${script}` });
  const env = {
    ...compute.env,
    KOPS_STATE_STORE: '',
    CLOUDSDK_AUTH_ACCESS_TOKEN: '',
    PATH: `${bin}:${process.env.PATH}`,
  };
  const dump = (args = [], more) => cli(['dump', '-ojson', ...args], { env: { ...env, ...more } });
  return { ...compute, env, bin, dump, runs: () => read(bin, 'calls').trim().split('\n') };
}

describe('gcloud', { concurrency: 2 }, () => {
  test('gives the token and the project in one run', async (t) => {
    const { dump, calls, runs } = await laptop(t, LOGGED_IN);
    const { stdout, stderr } = await succeeds(dump());
    assert.deepEqual(JSON.parse(stdout), kopsData('minimal'));
    assert.equal(stderr, 'Using project from gcloud: example-project\n');
    assert.deepEqual(
      [calls[0].headers.authorization, runs()],
      ['Bearer cached', ['config config-helper --format=json']],
    );
  });

  test('is made to renew a token that Google refuses, once for all requests', async (t) => {
    const intercept = ({ path, headers }, response) =>
      path.includes('/zones/') && headers.authorization === 'Bearer cached' && (googleError(response, 401, 'no'), true);
    const { dump, runs } = await laptop(t, LOGGED_IN, { intercept });
    await succeeds(dump());
    assert.equal(runs().length, 2);
  });

  test('comes after every other source', async (t) => {
    const { dump, bin } = await laptop(t, LOGGED_IN);
    await succeeds(dump([], { CLOUDSDK_AUTH_ACCESS_TOKEN: 'given', CLOUDSDK_CORE_PROJECT: 'example-project' }));
    assert.ok(!existsSync(join(bin, 'calls')));
  });

  test('is named when Google refuses its account, but not in a recording', async (t) => {
    const { dump, bin } = await laptop(t, LOGGED_IN, { intercept: whenPath(/disks$/, forbidden) });
    const { stderr } = await succeeds(dump(['--record', join(bin, 'r.json')]));
    assert.match(stderr, /The caller was me@example.com, from gcloud/);
    assert.doesNotMatch(stderr + read(bin, 'r.json'), /SECRET/);
    assert.doesNotMatch(read(bin, 'r.json'), /me@example/);
  });

  test('whose login has lapsed says so, and still has a project', async (t) => {
    const { dump } = await laptop(t, LAPSED);
    await refuses(dump(), /gcloud says: Reauthentication failed\. \[CREDENTIALS_MISSING/, /gcloud auth login/);
    await succeeds(dump([], { CLOUDSDK_AUTH_ACCESS_TOKEN: 'given' }));
  });

  test("on a GCE machine has that machine's project", async (t) => {
    const script = `[ "$2" = get-value ] && [ -z "$CLOUDSDK_CORE_CHECK_GCE_METADATA" ] && echo example-project`;
    await succeeds((await laptop(t, script)).dump([], { CLOUDSDK_AUTH_ACCESS_TOKEN: 'given' }));
  });

  test('that prints junk is not quoted', async (t) => {
    const { dump } = await laptop(t, 'echo SECRET');
    assert.doesNotMatch(await refuses(dump(['--project=example-project']), /gcloud gave no token/), /SECRET/);
  });

  test('that hangs is stopped', async (t) => {
    const { env, bin } = await laptop(t, 'cd "${0%/*}"; echo $$ > new; mv new pid; exec sleep 600');
    const passes = { 25_000: () => existsSync(join(bin, 'pid')) };
    await assert.rejects(
      withHeldClock(() => dumpCluster({ env, project: 'example-project' }), { passes }),
      /gcloud did not answer within 25s/,
    );
    await untilGone(Number(read(bin, 'pid')));
  });
});
