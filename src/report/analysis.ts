import { DumpError } from '../support/errors.js';
import { analysisAsHtml } from './analysis-html.js';
import { analysisAsJson, fromSaved, type Reportable, type SavedAnalysis } from './analysis-json.js';
import { analysisAsJunit } from './analysis-junit.js';
import { analysisAsText } from './analysis-text.js';

export type AnalysisFormat = 'text' | 'json' | 'junit' | 'html';

/**
 * Prints what `analyzeFolder` or `clusterStatus` gave, or the parsed output of `-o json`, as the commands do.
 * `columns` is the width of a terminal, to which text is fitted. With the logs' `path`, text has the `logs` command
 * for each finding.
 */
export function formatAnalysis(
  given: Reportable | SavedAnalysis,
  format: AnalysisFormat = 'text',
  { columns, path }: { columns?: number; path?: string | undefined } = {},
): string {
  const analysis = fromSaved(given);
  if (format === 'text') return analysisAsText(analysis, columns, path);
  if (format === 'json') return analysisAsJson(analysis);
  if (format === 'junit') return analysisAsJunit(analysis);
  if ((format as string) === 'html') return analysisAsHtml(analysis);
  throw new DumpError('USAGE', `The format "${format}" is not known.`, {
    hint: 'Use "text", "json", "junit" or "html".',
  });
}
