import { conclude } from '../diagnose/conclude.js';
import { findCauses, needsOf } from '../diagnose/diagnose.js';
import type { Analysis } from '../diagnose/finding.js';
import { readFolderFacts } from '../facts/folder-facts.js';
import { withoutSuperseded } from '../facts/superseded.js';
import { readManifest } from '../folder/read-manifest.js';
import { openWithManifest } from '../folder/reader.js';
import { gapFromError, type Gap } from '../model/gap.js';
import { MANIFEST_FILE } from '../model/manifest.js';
import { CLUSTER_RULES } from '../rules/index.js';
import { withScope } from '../support/deadline.js';
import { DumpError, expectedFailure } from '../support/errors.js';
import { withUnusualErrors } from './unusual.js';

export interface AnalyzeOptions {
  /** Cancels the work. The call then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/**
 * Says what broke, from a log folder of ours or one that kops wrote, or a `.tar.gz` of either. It makes no call.
 * @throws {DumpError} `FILE_UNREADABLE` or `FOLDER_INVALID`, if `dir` is no log folder.
 */
export function analyzeFolder(dir: string, options: AnalyzeOptions = {}): Promise<Analysis> {
  return withScope({ signal: options.signal }, async (signal) => {
    if (!/\.(tar\.gz|tgz)$/.test(dir)) return analyze(dir, [], signal);
    const { withUnpacked } = await import('../folder/archive.js');
    return withUnpacked(dir, signal, (unpacked, skipped) =>
      analyze(
        unpacked,
        skipped.map((part) => ({ part, reason: 'it is no plain file inside the archive' })),
        signal,
      ).catch((error: unknown) => {
        const { code, message, hint } = expectedFailure(error);
        throw new DumpError(code, message.replaceAll(unpacked, dir), { hint });
      }),
    );
  });
}

async function analyze(dir: string, gaps: Gap[], signal: AbortSignal): Promise<Analysis> {
  const manifest = await readManifest(dir).catch((error: unknown) => {
    gaps.push(gapFromError(MANIFEST_FILE, expectedFailure(error)));
    return undefined;
  });
  const folder = withoutSuperseded(await openWithManifest(dir, manifest));
  const seen = await readFolderFacts(folder, needsOf(CLUSTER_RULES), signal);
  const findings = withUnusualErrors(findCauses(CLUSTER_RULES, seen.facts), seen);
  return conclude(findings, { ...seen, gaps: [...gaps, ...seen.gaps] });
}
