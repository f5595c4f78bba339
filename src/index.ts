// The public API. Everything named here keeps working in every later release.
export { diagnoseCluster, type Diagnosis, type DoctorOptions } from './doctor/diagnose.js';
export type { CheckId, Finding } from './rules/ssh/finding.js';
export {
  controlPlaneTarget,
  dumpArguments,
  resolveSshUser,
  testEnvironment,
  type DumpArguments,
  type SshUserOptions,
} from './access/kubetest2.js';
export { planAccess, type AccessOptions, type NodeAccess } from './access/plan.js';
export { formatSshConfig, type SshConfigOptions } from './access/ssh-config.js';
export { listSshHosts, type SshHosts, type SshHostsOptions } from './access/ssh-hosts.js';
export { sshKeysMetadata } from './access/ssh-keys.js';
export type { Cluster, Missing } from './model/cluster.js';
export { collectLogs, type CollectResult } from './collect/collect-logs.js';
export type { Failure } from './folder/failures.js';
export type {
  FileRecord,
  KubernetesProblem,
  KubernetesRecord,
  LeftOut,
  Manifest,
  NodeRecord,
  Redaction,
} from './model/manifest.js';
export type { FileKind } from './folder/names.js';
export type { KubeObject } from './model/registered-node.js';
export type { Level } from './logs/header.js';
export type { RuleId } from './rules/rule-id.js';
export {
  openLogFolder,
  type FolderFile,
  type FolderNode,
  type ListFileEntry,
  type LogFolder,
  type PodLogFile,
} from './folder/reader.js';
export type { DumpedInstance } from './model/dump.js';
export type { CollectEvent, CollectOptions } from './collect/options.js';
export { execOnNodes } from './exec/exec-on-nodes.js';
export type { ExecOptions } from './exec/options.js';
export type { ExecResult, NodeResult } from './exec/result.js';
export { dumpCluster, type DumpResult } from './dump/dump-cluster.js';
export type { DumpOptions } from './run/options.js';
export type { SdkClients } from './gce/sdk-clients.js';
export * from './model/index.js';
export type { DumpEvent } from './support/events.js';
export { analyzeFolder, type AnalyzeOptions } from './analyze/analyze-folder.js';
export type {
  Activity,
  Analysis,
  AnalysisFinding,
  Evidence,
  IgnoredFinding,
  NearbyLine,
  SharedTrait,
  Subject,
} from './diagnose/finding.js';
export type { Change } from './model/change.js';
export { formatAnalysis, type AnalysisFormat } from './report/analysis.js';
export type { SavedAnalysis } from './report/analysis-json.js';
export type { BundleResult } from './bundle/bundle-folder.js';
export type { BundleOptions } from './bundle/options.js';
export { clusterStatus, type ClusterStatus, type StatusOptions } from './status/cluster-status.js';
export type { MachineStatus } from './status/machines.js';
export { bundleFolder } from './commands/bundle-folder.js';
export { readLogs, summarizeLogs, type ReadLogsOptions } from './analyze/read-logs.js';
export type { LogEntry } from './logs/cursor.js';
export type { LogTemplate } from './logs/summary.js';
export type { LogsInput } from './open/locate.js';
export type { OwnRules } from './rules/own/schema.js';
