import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatSshConfig, listSshHosts } from '../../dist/index.js';
import { cli, succeeds } from '../helpers/cli.js';
import { forbidden, startCompute, whenPath } from '../helpers/compute-server.js';
import { recordingPath } from '../helpers/files.js';

const replay = recordingPath('ha-private');

test("-o json gives each host's facts", async () => {
  const { version, hosts } = JSON.parse((await succeeds(cli(['ssh-config', '--replay', replay, '-ojson']))).stdout);
  assert.deepEqual([version, hosts.length, hosts[1].jumpHost], [1, 11, null]);
  assert.deepEqual(hosts[0], {
    name: 'apiserver-14zm',
    zone: 'us-central1-a',
    roles: ['apiserver'],
    address: '127.10.0.6',
    users: ['ubuntu'],
    jumpHost: 'bastions-768n',
  });
});

test('a name from the cloud cannot add a line to the config', async () => {
  const found = await listSshHosts({ replay });
  found.hosts[0].name = 'x\nHost *\n  ProxyCommand evil';
  assert.doesNotMatch(formatSshConfig(found), /^\s*(Host \*|ProxyCommand)/m);
});

test("without the project's metadata it warns and goes on", async (t) => {
  const { stdout, stderr } = await succeeds(
    cli(['ssh-config'], await startCompute(t, 'minimal', { intercept: whenPath(/example-project$/, forbidden) })),
  );
  assert.match(stdout, /^Host nodes-fpdr\n {2}HostName 127.34.0.5\n {2}User ubuntu\n/m);
  assert.match(stderr, /Warning: .*project's metadata/);
});

test('routes that conflict or cannot be written are refused', async () => {
  for (const options of [
    { iap: true, jumpHost: 'a' },
    { proxyCommand: 'nc %z' },
    { proxyCommand: 'a\nb' },
    { sshPort: 0 },
  ]) {
    await assert.rejects(listSshHosts({ replay, ...options }), { code: 'USAGE' });
  }
});
