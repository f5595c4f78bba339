// The made-up projects behind the fixtures and the benchmarks.
import { API, bootCertificates, COS, DEBIAN, KEY, ROCKY, UBUNTU, World } from './world-builder.js';

export function plainCluster(name, { nodes = 2, zones = 'a', options, ...group } = {}) {
  const world = new World(name, options);
  const net = world.clusterNetwork();
  const control = world.group('control-plane-us-central1-a', { net, role: 'control-plane', ...group });
  const workers = world.group('nodes', { net, zones, size: nodes / zones.length, ...group });
  return { world, net, control, workers };
}

export function largeCluster(nodes) {
  const { world, control, workers } = plainCluster('scale.k8s.local', { nodes, zones: 'abc' });
  const certificates = bootCertificates();
  for (const { instance } of [...control, ...workers]) instance.disks[0].shieldedInstanceInitialState = certificates;
  return world;
}

export const worlds = {
  minimal: () => plainCluster('minimal.k8s.local').world,

  /** In the state store, but nothing is left in the cloud. */
  empty: () => new World('empty.k8s.local'),

  'ha-private'() {
    const world = new World('ha.example.com');
    const net = world.clusterNetwork();
    const utility = { ...net, subnetwork: world.subnet('utility-us-central1-ha-example-com', net.network) };
    for (const zone of 'abc')
      world.group(`control-plane-us-central1-${zone}`, { net, role: 'control-plane', zones: zone, external: false });
    world.group('apiserver', { net, role: 'apiserver', external: false });
    world.group('nodes', { net, zones: 'abc', size: 2, external: false });
    world.group('bastions', { net: utility, role: 'bastion', zones: 'f' });
    return world;
  },

  'mixed-images'() {
    const { world, net } = plainCluster('images.k8s.local', { nodes: 1, image: DEBIAN });
    const one = (name, image) => world.group(name, { net, image })[0];
    one('cos', COS);
    one('rocky', ROCKY);
    one('pro', 'ubuntu-os-pro-cloud/ubuntu-pro-2204-jammy-v20260612');
    one('minimal', 'ubuntu-os-cloud/ubuntu-minimal-2404-noble-arm64-v20260615');
    one('lookalike', 'ubuntu-images-prod/hardened-base-v7');
    const golden = one('golden', 'example-project/golden-ubuntu-2404');
    golden.disk.licenses = golden.instance.disks[0].licenses = [
      `${API}/projects/ubuntu-os-cloud/global/licenses/ubuntu-2404-lts`,
    ];
    const { disk: restored } = one('snapshot', UBUNTU);
    delete restored.sourceImage;
    delete restored.sourceImageId;
    restored.sourceSnapshot = `${world.root}/global/snapshots/nightly`;
    world.remove(one('disk-gone', UBUNTU).disk);
    const regional = one('regional', UBUNTU);
    regional.instance.disks[0].source =
      regional.disk.selfLink = `${world.root}/regions/us-central1/disks/${regional.disk.name}`;
    const { instance: second } = one('boot-second', UBUNTU);
    const data = world.add('disk', 'zones/us-central1-a/disks/data-1', {
      sourceImage: `${API}/projects/debian-cloud/global/images/debian-11`,
    });
    second.disks.unshift(
      { type: 'SCRATCH', interface: 'NVME', boot: false, index: 2 },
      { source: data.selfLink, boot: false, index: 1 },
    );
    const renamed = one('renamed-disk', UBUNTU);
    renamed.disk.name = 'other-name';
    renamed.instance.disks[0].source = renamed.disk.selfLink = `${world.root}/zones/us-central1-a/disks/other-name`;
    return world;
  },

  /** Made by kops 1.29: keys under "admin" on Ubuntu, and role labels without values. */
  'legacy-admin-keys'() {
    const options = { projectMetadata: { 'ssh-keys': `prow:${KEY.replace('MDAw ops', 'MDAx prow')}` } };
    const { world, net, control, workers } = plainCluster('legacy.k8s.local', {
      options,
      sshUser: 'admin',
      oldLabels: true,
    });
    world.group('oslogin', { net, image: DEBIAN, oldLabels: true, metadata: { 'enable-oslogin': 'TRUE' } });
    for (const { instance } of [...control, ...workers]) {
      world.serial[instance.name] =
        '[   21.4] google_guest_agent[612]: Creating user admin.\r\n[   21.5] google_guest_agent[612]: Error creating user: useradd: group admin exists - if you want to add this user to that group, use -g.\r\n';
    }
    return world;
  },

  /** Mid rolling update, with a stockout, a stopped spot machine and a group of size zero. */
  churn() {
    const {
      world,
      net,
      workers: [stockout, stopped, outdated],
    } = plainCluster('churn.k8s.local', { nodes: 4, zones: 'ab' });
    world.remove(stockout.instance);
    world.remove(stockout.disk);
    delete stockout.member.instanceStatus;
    delete stockout.member.id;
    stockout.member.currentAction = 'CREATING';
    stockout.member.lastAttempt = {
      errors: {
        errors: [{ code: 'ZONE_RESOURCE_POOL_EXHAUSTED', message: 'The zone has too few resources for this request.' }],
      },
    };
    stopped.instance.status = stopped.member.instanceStatus = 'TERMINATED';
    stopped.instance.scheduling = {
      onHostMaintenance: 'TERMINATE',
      automaticRestart: false,
      preemptible: true,
      provisioningModel: 'SPOT',
    };
    delete stopped.instance.networkInterfaces[0].accessConfigs[0].natIP;
    outdated.member.version.instanceTemplate = `${world.root}/global/instanceTemplates/deleted-since`;
    world.group('idle', { net, size: 0 });
    return world;
  },

  /** The project's default network, dual stack, and a second interface. */
  networking() {
    const world = new World('net.k8s.local');
    const net = {
      network: `${world.root}/global/networks/default`,
      subnetwork: `${world.root}/regions/us-central1/subnetworks/default`,
    };
    world.clusterNetwork();
    world.group('control-plane-us-central1-a', { net, role: 'control-plane' });
    const [internal, external, double] = world
      .group('nodes', { net, size: 3 })
      .map(({ instance }) => instance.networkInterfaces);
    Object.assign(internal[0], {
      stackType: 'IPV4_IPV6',
      ipv6Address: 'fd20:1:2:3:0:1:0:0',
      internalIpv6PrefixLength: 96,
      aliasIpRanges: [{ ipCidrRange: '100.96.1.0/24', subnetworkRangeName: 'pods' }],
    });
    Object.assign(external[0], {
      stackType: 'IPV4_IPV6',
      ipv6AccessConfigs: [
        { type: 'DIRECT_IPV6', externalIpv6: '2001:db8:4000:1:0:2:0:0', externalIpv6PrefixLength: 96 },
      ],
    });
    double.push({
      ...net,
      name: 'nic1',
      networkIP: '127.11.0.9',
      accessConfigs: [{ type: 'ONE_TO_ONE_NAT', natIP: '127.35.0.9' }],
    });
    return world;
  },

  /** A project shared with look-alike clusters and unrelated machines. One member has no labels. */
  neighbours() {
    const { world, net, workers } = plainCluster('prod.example.com', { nodes: 4, zones: 'ab' });
    delete workers[0].instance.labels;
    for (const cluster of ['pre.prod.example.com', 'prod.example.com.au', 'prod-example.com']) {
      const theirs = cluster === 'prod-example.com' ? net : world.clusterNetwork(cluster);
      world.group('workers', { net: theirs, cluster, zones: 'bc', image: COS });
    }
    const { labels, metadata } = workers[1].instance;
    world.machine('abandoned-by-group', 'us-central1-a', { net, labels, items: metadata.items });
    world.machine(workers[1].instance.name, 'us-central1-f', { net, image: COS });
    for (let i = 0; i < 30; i++) world.machine(`unrelated-${i}`, i % 2 ? 'us-central1-a' : 'us-east1-b', { net });
    return world;
  },

  'long-name': () =>
    plainCluster('e2e-ci-kubernetes-kops-gce-canary-conformance-pr18581.tests.example.k8s.local').world,

  /** Strings that YAML 1.1 and 1.2 read differently, or that need quoting, escapes or block indicators. */
  'awkward-strings'() {
    const words = [
      'yes',
      'no',
      'on',
      'off',
      'y',
      'n',
      'true',
      'null',
      '1e3',
      '0755',
      '0o17',
      '0x1f',
      '1_000',
      '0b11',
      '007',
      '089',
      '2026-01-01',
      '-',
      '',
    ];
    const texts = [
      '~',
      'No',
      '12:30:45',
      '.inf',
      '1.',
      '+1',
      '<<',
      '=',
      'a: b',
      'a #b',
      '#a',
      '- a',
      '---',
      '*a',
      '&a',
      '!a',
      '%a',
      '@a',
      '`a',
      '[a',
      '{a}',
      '? a',
      "'a'",
      '"a"',
      ' a',
      'a ',
      '\ta',
      'a\n',
      'a\n\n',
      '\na',
      ' a\nb',
      'a \nb',
      'a\r\nb\r\n',
      'a\n---\nb',
      '\n',
      '\u001b[0m',
      'a\u00a0',
      'a\u2028b',
      '\ufeffa',
      'é 日本 🚀',
      '<a>&',
      '\\n',
      'word '.repeat(40).trim(),
      '',
    ];
    const metadata = Object.fromEntries(texts.map((text, i) => [`text-${i}`, text]));
    const { world, workers } = plainCluster('strings.k8s.local', { nodes: 1, metadata });
    const { instance } = workers[0];
    for (const [i, word] of words.entries()) instance.labels[`word${i}`] = word;
    Object.assign(instance.labels, { on: 'a', y: 'b', null: 'c', constructor: 'd' });
    Object.assign(instance, { id: '18446744073709551615', description: '' });
    instance.scheduling.maxRunDuration = { seconds: '0', nanos: 0 };
    return world;
  },

  /** Disks cannot be read: instances are still dumped, without `sshUser`. */
  'disks-denied'() {
    const { world } = plainCluster('denied.k8s.local');
    world.failures.push({
      path: '/zones/[^/]+/disks',
      status: 403,
      reason: 'forbidden',
      message: "Required 'compute.disks.list' permission for 'projects/example-project'",
    });
    return world;
  },
};
