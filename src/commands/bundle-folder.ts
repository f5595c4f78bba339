import { analyzeFolder } from '../analyze/analyze-folder.js';
import type { BundleResult } from '../bundle/bundle-folder.js';
import type { BundleOptions } from '../bundle/options.js';
import { saveAnalysis } from './save-analysis.js';

/**
 * Makes one redacted archive of a log folder, ours or one that kops wrote, with its analysis inside. The folder is
 * not changed, and no link in it is followed.
 * @throws {DumpError}
 */
export async function bundleFolder(dir: string, options: BundleOptions): Promise<BundleResult> {
  const { makeBundle } = await import('../bundle/bundle-folder.js');
  return makeBundle(dir, options, { analyze: analyzeFolder, save: saveAnalysis });
}
