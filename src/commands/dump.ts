import { Option } from 'commander';
import { buildDump } from '../dump/build-dump.js';
import { snapshotCluster } from '../dump/dump-cluster.js';
import { withRun } from '../dump/run.js';
import type { Snapshot } from '../dump/snapshot.js';
import { formatMachines } from '../dump/table.js';
import { formatDump } from '../model/format-dump.js';
import { CLUSTER_FLAGS, dumpOptionsFrom, type ClusterFlags } from './cluster-flags.js';
import { EXIT, type Command } from './command.js';
import { outputFlag } from './flag-types.js';

interface Flags extends ClusterFlags {
  output: 'yaml' | 'json' | 'table';
  cloudResources?: boolean;
}

export const command: Command<Flags> = {
  argument: '[CLUSTER]',
  description: "Prints a cluster's machines, as `kops toolbox dump` does.",
  examples: ['demo.k8s.local --state gs://my-store -o table'],
  flags: {
    Output: [
      outputFlag('yaml', 'json', 'table'),
      new Option('--cloud-resources', 'on by default; =false makes no Compute call and prints nothing'),
    ],
    ...CLUSTER_FLAGS,
  },
  async run(flags, args, io) {
    const options = dumpOptionsFrom(flags, args, io);
    const print = (snapshot: Snapshot): Promise<void> =>
      io.print(flags.output === 'table' ? [formatMachines(snapshot)] : formatDump(buildDump(snapshot), flags.output));
    // Like kops, this still checks that the cluster exists.
    if (flags.cloudResources === false) return withRun(options, () => Promise.resolve(EXIT.ok));
    const snapshot = await snapshotCluster(options);
    await print(snapshot);
    return snapshot.gaps.length > 0 ? EXIT.incomplete : EXIT.ok;
  },
};
