// The public API. Everything named here keeps working in every later release.
export type { Cluster } from './cluster/cluster.js';
export { dumpCluster, type DumpResult, type Missing } from './dump/dump-cluster.js';
export type { DumpOptions } from './dump/options.js';
export type { SdkClients } from './gce/sdk-clients.js';
export * from './model/index.js';
export type { DumpEvent } from './support/events.js';
