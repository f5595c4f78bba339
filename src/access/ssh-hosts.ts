import { takeSnapshot, toleranceOf } from '../dump/take-snapshot.js';
import type { Cluster, Missing } from '../model/cluster.js';
import { toMissing } from '../model/gap.js';
import type { Machine } from '../model/node.js';
import type { DumpOptions } from '../run/options.js';
import { withRun, type Run } from '../run/run.js';
import { environmentOf } from '../support/environment.js';
import { abbreviate, isPlainWord, printable } from '../support/text.js';
import { keysOnNode, readSshSettings, type NodeKeys } from './agent-keys.js';
import { parseJumpHost } from './jump-host.js';
import { readOurKeys, type KeyOptions } from './our-keys.js';
import { accessPlanner, type NodeAccess } from './plan.js';
import { readProjectMetadata, withoutProjectKeys } from './project-metadata.js';
import { checkConnectionOptions, type ConnectionOptions } from './proxy-command.js';
import { zonedName } from './ssh-config.js';

export interface SshHostsOptions extends DumpOptions, ConnectionOptions, KeyOptions {}

export interface SshHosts {
  cluster: Cluster;
  hosts: NodeAccess[];
  /** Empty unless `allowPartial` let something be left out. */
  missing: Missing[];
  /** Compute's id of each host, under `NAME.ZONE`. */
  instanceIds?: Record<string, string | undefined>;
}

/** Reads a cluster and its project's keys, and plans access to each instance. */
export async function listSshHosts(options: SshHostsOptions = {}): Promise<SshHosts> {
  checkConnectionOptions(options);
  // The config may be for another machine, where the key is.
  const ourKeys = await readOurKeys(options, environmentOf(options), { mayBeAbsent: true });
  return withRun(options, async (run) => {
    const { found, machines, keysOn } = await surveyHosts(run, options, ourKeys);
    warnOfOsLogin(machines, keysOn, run);
    return found;
  });
}

/** `found.hosts` are in the order of `machines`. */
export async function surveyHosts(
  run: Run,
  options: SshHostsOptions,
  ourKeys: string[],
): Promise<{ found: SshHosts; machines: Machine[]; keysOn: (machine: Machine) => NodeKeys }> {
  const [{ machines, gaps }, { metadata, error }] = await Promise.all([
    takeSnapshot(run, toleranceOf(options)),
    readProjectMetadata(run.compute, run.signal),
  ]);
  if (error) run.emit({ type: 'warning', message: withoutProjectKeys(error.message) });
  const projectKeys = readSshSettings(metadata, 'project');
  const jumpHost = options.jumpHost && withMachineName(options.jumpHost, machines);
  const found = {
    cluster: run.cluster,
    hosts: machines.map(accessPlanner(machines, { ...options, jumpHost, projectMetadata: metadata, ourKeys })),
    missing: toMissing(gaps),
    instanceIds: Object.fromEntries(machines.map((machine) => [zonedName(machine), machine.instance.id])),
  };
  return { found, machines, keysOn: ({ instance }) => keysOnNode(instance, projectKeys) };
}

/** OpenSSH finds a jump host's user and key under its name. */
function withMachineName(jumpHost: string, machines: Machine[]): string {
  const { user, host, port } = parseJumpHost(jumpHost);
  const machine = machines.find((each) => each.running && (each.publicAddress ?? each.privateAddress) === host);
  if (!machine || !isPlainWord(machine.name)) return jumpHost;
  return `${user ? `${user}@` : ''}${machine.name}${port ? `:${port}` : ''}`;
}

export function warnOfOsLogin(machines: Machine[], keysOn: (machine: Machine) => NodeKeys, { emit }: Run): void {
  const names = machines.filter((machine) => keysOn(machine).osLoginLevel).map(({ name }) => name);
  if (names.length === 0) return;
  const remedy = 'Give your OS Login name with --ssh-user: `gcloud compute os-login describe-profile` shows it.';
  const message = `OS Login is on for ${abbreviate(names)}, so keys in metadata may not work there. ${remedy}`;
  emit({ type: 'warning', message: printable(message) });
}
