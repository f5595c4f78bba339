import { clusterStatus, STATUS_DEFAULTS } from '../status/cluster-status.js';
import { clusterFlags, dumpOptionsFrom, type ClusterFlags } from './cluster-flags.js';
import type { Command } from './command.js';
import { ANALYSIS_FLAGS, printAnalysis, type AnalysisFlags } from './print-analysis.js';

export const command: Command<ClusterFlags & AnalysisFlags> = {
  argument: '[CLUSTER]',
  description:
    "Lists a live cluster's machines and says what is broken, from Compute, the API server and serial consoles. It needs no SSH. Exits 2 if a finding is failed.",
  examples: ['demo.k8s.local', 'demo.k8s.local -o json'],
  flags: { Output: ANALYSIS_FLAGS, ...clusterFlags(STATUS_DEFAULTS) },
  async run(flags, args, io) {
    return printAnalysis(await clusterStatus(dumpOptionsFrom(flags, args, io)), flags, io);
  },
};
