// One suite for every source of Compute replies.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { inspect } from 'node:util';
import { DisksClient } from '@google-cloud/compute/build/src/v1/disks_client.js';
import { InstancesClient } from '@google-cloud/compute/build/src/v1/instances_client.js';
import { OAuth2Client } from 'google-auth-library';
import YAML from 'yaml';
import { dumpCluster, formatDump } from '../../src/index.js';
import { FAULTS, forbidden, startCompute, whenPath } from '../helpers/compute-server.js';
import { FIXTURES, kopsData, kopsText, recordingPath } from '../helpers/files.js';

function ownClients(port) {
  const authClient = new OAuth2Client({ credentials: { access_token: 'own-token' } });
  const options = { authClient, apiEndpoint: '127.0.0.1', port, protocol: 'http' };
  return { instances: new InstancesClient(options), disks: new DisksClient(options) };
}

const overHttp = (choose) => async (t, name, options) => {
  const { env, port, calls } = await startCompute(t, name, options);
  return { ...(await dumpCluster({ env, ...choose(port) })), calls };
};

const LIVE = {
  REST: overHttp(() => ({})),
  'the SDK': overHttp(() => ({ transport: 'sdk' })),
  "a user's own SDK clients": overHttp((port) => ({ clients: ownClients(port) })),
};
const SOURCES = { ...LIVE, 'a recording': (t, name) => dumpCluster({ replay: recordingPath(name) }) };

/** kops folds long lines, so the bytes of `resources` differ. All that comes before and after must be the same. */
function aroundResources(yaml) {
  const [before, rest = ''] = yaml.split(/(?<=\n)resources:\n/);
  return [before, /\n(?:subnets|vpc):\n[^]*/.exec(rest)?.[0]];
}

const keysOf = (value) => JSON.stringify(value, (_, each) => (typeof each === 'object' ? each : 0));

for (const [source, dumpFrom] of Object.entries(SOURCES)) {
  describe(source, () => {
    for (const name of FIXTURES) {
      test(`gives kops' dump of ${name}`, async (t) => {
        const { dump } = await dumpFrom(t, name);
        assert.deepEqual(dump, kopsData(name));
        const yaml = [...formatDump(dump)].join('');
        assert.deepEqual(YAML.parse(yaml, { version: '1.1' }), kopsData(name));
        assert.deepEqual(aroundResources(yaml), aroundResources(kopsText(name, 'yaml')));
        // `deepEqual` overlooks the order of keys, which decides the bytes of the JSON.
        assert.equal(keysOf(dump), keysOf(kopsData(name)));
      });
    }
  });
}

for (const [source, dumpFrom] of Object.entries(LIVE)) {
  describe(source, { concurrency: true }, () => {
    test('follows page tokens through empty pages', async (t) => {
      assert.deepEqual(
        (await dumpFrom(t, 'mixed-images', { pageSize: 1, emptyPages: true })).dump,
        kopsData('mixed-images'),
      );
    });

    for (const [name, fault] of Object.entries(FAULTS)) {
      // A user's own client decodes such a reply as an empty page before we see it.
      if (source.includes('own') && name.includes('as a success')) continue;
      test(`retries ${name}`, async (t) => {
        const intercept = (call, response) => call.attempt === 1 && (fault(response), true);
        assert.deepEqual((await dumpFrom(t, 'minimal', { intercept })).dump, kopsData('minimal'));
      });
    }

    test('explains a missing permission, without the token', async (t) => {
      const error = await dumpFrom(t, 'minimal', { intercept: whenPath(/instances$/, forbidden) }).catch(
        (thrown) => thrown,
      );
      assert.equal(error.code, 'PERMISSION_DENIED');
      assert.match(error.hint, /compute\.instances\.list/);
      assert.doesNotMatch(inspect(error, { depth: 9 }), /(test|own)-token/);
    });
  });
}

test("a user's own clients carry the calls that they cover", async (t) => {
  const { calls } = await LIVE["a user's own SDK clients"](t, 'minimal');
  for (const { path, headers } of calls)
    assert.equal(headers.authorization === 'Bearer own-token', /\/(instances|disks)$/.test(path), path);
});
