import { analyzeFolder } from '../analyze/analyze-folder.js';
import { DumpError } from '../support/errors.js';
import type { Command } from './command.js';
import { TIMEOUT } from './flag-types.js';
import { ANALYSIS_FLAGS, printAnalysis, type AnalysisFlags } from './print-analysis.js';

export const command: Command<AnalysisFlags> = {
  argument: '[DIR]',
  description:
    'Says what broke, with the line that proves it, from a folder that `dump --dir` or kops wrote, or from a .tar.gz of one. It works offline. Exits 2 if a finding is failed.',
  examples: ['logs', 'logs -o html > incident.html', 'logs -o junit > junit.xml'],
  flags: { Options: [...ANALYSIS_FLAGS, TIMEOUT] },
  async run(flags, [dir], io) {
    if (!dir) throw new DumpError('USAGE', 'No folder was given.', { hint: 'Run it as `kops-gce-dump analyze DIR`.' });
    io.showActivity(`Reading ${dir}`);
    return printAnalysis(await analyzeFolder(dir, { signal: io.signal }), flags, io);
  },
};
