import { analyzeFolder } from '../analyze/analyze-folder.js';
import type { Command } from './command.js';
import { ABOUT_PATH, inputFrom, OPEN_FLAGS, openOptionsFrom, type OpenFlags } from './logs-input.js';
import { ANALYSIS_FLAGS, printAnalysis, type AnalysisFlags } from './print-analysis.js';

export const command: Command<AnalysisFlags & OpenFlags> = {
  argument: '[PATH]',
  description: `Says what broke, with the line that proves it, from the logs that \`dump --dir\` or kops wrote. Exits 2 if a finding is failed. ${ABOUT_PATH}`,
  examples: ['logs', 'logs -o html > incident.html', 'logs -o junit > junit.xml'],
  flags: { Options: ANALYSIS_FLAGS, ...OPEN_FLAGS },
  async run(flags, [path], io) {
    const input = inputFrom(path, 'analyze PATH', io);
    io.showActivity(`Reading ${path ?? ''}`);
    return printAnalysis(await analyzeFolder(input, openOptionsFrom(flags, io)), flags, io);
  },
};
