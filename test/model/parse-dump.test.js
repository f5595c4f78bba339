import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseDump, sshUsernameForImage } from '../../src/model/index.js';
import { FIXTURES, kopsData, kopsText, SAVED_AS } from '../helpers/files.js';

test("reads kops' own YAML and JSON", () => {
  for (const name of FIXTURES) {
    assert.deepEqual(parseDump(kopsText(name, 'json')), kopsData(name));
    assert.deepEqual(parseDump(kopsText(name, 'yaml')).instances, kopsData(name).instances);
  }
});

test('leaves out the resources if asked, however the dump was saved', () => {
  for (const name of FIXTURES) {
    const expected = kopsData(name);
    delete expected.resources;
    for (const text of [kopsText(name, 'json'), kopsText(name, 'yaml')])
      for (const save of [String, SAVED_AS.CRLF, SAVED_AS.CR, SAVED_AS['a BOM'], SAVED_AS['comments and blank lines']])
        assert.deepEqual(parseDump(save(text), { resources: false }), expected);
  }
  for (const text of [
    'resources:\n- a\n# a note\n\n- b\ninstances:\n- name: a\n',
    'resources:\n- &a a\ninstances:\n- name: *a\n',
    'resources: [a,\n  b]\ninstances:\n- name: a\n',
    '  resources:\n  - a\n  instances:\n  - name: a\n',
    'instances:\n- name: a\nresources:\n- a\n...\n',
  ])
    assert.deepEqual(parseDump(text, { resources: false }), { instances: [{ name: 'a' }] });
});

test("reads another cloud's dump, with keys that it does not know", () => {
  const text =
    '\ufeff# AWS\r\n---\r\ninstances:\r\n- roles: null\r\n  extra: 1\r\nloadBalancers:\r\n- {name: api, dnsName: api.example.com}\r\nsubnets:\r\n- {id: s, zone: z}\r\nresources: null\r\n';
  assert.deepEqual(parseDump(text), {
    instances: [{ name: '', extra: 1 }],
    loadBalancers: [{ name: 'api', dnsName: 'api.example.com' }],
    subnets: [{ id: 's', zone: 'z' }],
  });
});

test('reads JSON to which someone added comment lines', () => {
  assert.deepEqual(parseDump('// saved on Monday\n{\n  // the network\n  "vpc": {"id": "a//b"}\n}'), {
    vpc: { id: 'a//b' },
  });
});

for (const [text, problem] of [
  ['', /it is empty/],
  ['[1]', /not a mapping/],
  ['kind: Cluster', /none of the keys/],
  ['instances: {}', /instances should be Array/],
  ['instances:\n- name: a\n- roles: [1]', /instances\.1\.roles\.0 should be string/],
  ['{"instances": [{"name": "secret', /^(?!.*secret).*not valid YAML .*line 1\)/],
  ['instances:\r\n- name: "a\r\n', /not valid YAML .*line 2\)/],
  ['vpc: {}\nvpc: {}', /duplicated mapping key at line 2\)/],
  ['instances: *a', /unidentified alias at line 1\)/],
]) {
  test(`refuses ${JSON.stringify(text)}`, () =>
    assert.throws(() => parseDump(text), { code: 'DUMP_INVALID', message: problem }));
}

test("only an image's own name decides its user", () => {
  const images = [
    'ubuntu-2404',
    'p/Ubuntu-pro',
    'https://x/projects/ubuntu-os-cloud/global/images/base',
    'my-ubuntu',
    'cos-121',
  ];
  assert.deepEqual(images.map(sshUsernameForImage), ['ubuntu', 'ubuntu', 'admin', 'admin', 'admin']);
});
