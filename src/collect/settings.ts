import { checkConnectionOptions, type ConnectionOptions } from '../access/connection-options.js';
import { toleranceOf, type Tolerance } from '../dump/take-snapshot.js';
import type { DumpFormat } from '../model/dump.js';
import { checkFormat } from '../model/format-dump.js';
import { loadIdentity, type Identity } from '../ssh/identity.js';
import { loadKnownHosts, type KnownHosts } from '../ssh/known-hosts.js';
import { distinct } from '../support/collections.js';
import { environmentOf, expandHome } from '../support/environment.js';
import { checkAtLeast, DumpError, expectedFailure, hasCode } from '../support/errors.js';
import type { Filters } from './choose-nodes.js';
import { DEFAULTS, type CollectOptions } from './options.js';

/** The options, checked, with their defaults filled in and their files read. Each part gets its own group. */
export interface Settings {
  dir: string;
  filters: Filters;
  maxNodes: number;
  concurrency: number;
  limits: Limits;
  connection: ConnectionOptions;
  knownHosts: KnownHosts | undefined;
  /** An error if there is no key. Everything that needs no SSH is then still saved. */
  identity: Identity | DumpError;
  /** `undefined` if no Compute call is to be made. */
  cloud: { tolerance: Tolerance; readsConsoles: boolean } | undefined;
  /** `undefined` unless objects and pod logs are to be saved. */
  kubernetes: KubernetesSettings | undefined;
}

export interface Limits {
  nodeTimeoutMs: number;
  sinceMs: number | undefined;
  maxFileSize: number | undefined;
}

export interface KubernetesSettings {
  /** Empty for all of them. */
  namespaces: string[];
  timeoutMs: number;
  format: DumpFormat;
}

/** Validates all the options before any work starts. */
export async function resolveSettings(options: CollectOptions): Promise<Settings> {
  const { maxNodes = DEFAULTS.maxNodes, format = 'yaml' } = options;
  // Each proxy command is a process of its own.
  const { concurrency = options.proxyCommand ? DEFAULTS.proxiedConcurrency : DEFAULTS.concurrency } = options;
  const { nodeTimeoutMs = DEFAULTS.nodeTimeoutMs, k8sTimeoutMs = DEFAULTS.k8sTimeoutMs } = options;
  const { sinceMs, maxFileSize = Infinity, nodes, instanceGroups, roles } = options;
  const { sshUser, sshPort, jumpHost, proxyCommand, iap } = options;
  checkAtLeast(0, { maxNodes, sinceMs });
  checkAtLeast(1, { concurrency, nodeTimeoutMs, k8sTimeoutMs, maxFileSize });
  checkFormat(format);
  checkConnectionOptions(options);
  if (!options.dir)
    throw new DumpError('USAGE', 'No folder was given to collect into.', { hint: 'Set the option dir.' });
  const env = environmentOf(options);
  return {
    dir: expandHome(options.dir, env),
    filters: { nodes, instanceGroups, roles },
    maxNodes,
    concurrency: Math.floor(concurrency),
    limits: { nodeTimeoutMs, sinceMs, maxFileSize: maxFileSize === Infinity ? undefined : Math.floor(maxFileSize) },
    connection: { sshUser, sshPort, jumpHost, proxyCommand, iap },
    knownHosts: options.knownHosts ? await loadKnownHosts(expandHome(options.knownHosts, env)) : undefined,
    identity: await loadIdentity(options.privateKey, env).catch((error: unknown) => {
      // A named file that is not a key is probably a typo, so fail before the run starts.
      if (options.privateKey && hasCode(error, 'PRIVATE_KEY_INVALID')) throw error;
      return expectedFailure(error);
    }),
    // A recording holds no whole console.
    cloud:
      options.cloudResources === false
        ? undefined
        : { tolerance: toleranceOf(options), readsConsoles: !options.replay },
    kubernetes: options.k8sResources
      ? { namespaces: distinct(options.namespaces ?? []), timeoutMs: k8sTimeoutMs, format }
      : undefined,
  };
}

export function publicKeysOf(identity: Settings['identity']): string[] {
  return identity instanceof DumpError ? [] : identity.keys.map(({ blob }) => blob);
}
