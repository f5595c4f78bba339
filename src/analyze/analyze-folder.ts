import { conclude } from '../diagnose/conclude.js';
import { findCauses, needsOf } from '../diagnose/diagnose.js';
import type { Analysis } from '../diagnose/finding.js';
import { readFolderFacts, wantedFor } from '../facts/folder-facts.js';
import { withoutSuperseded } from '../facts/superseded.js';
import type { LogsInput, OpenOptions } from '../open/locate.js';
import { openLogs } from '../open/open-logs.js';
import { CLUSTER_RULES } from '../rules/index.js';
import { withScope } from '../support/deadline.js';
import { withScratch } from '../support/temporary-folder.js';
import { withUnusualErrors } from './unusual.js';

export type AnalyzeOptions = OpenOptions;

/**
 * Says what broke, from the logs that we or kops wrote. `input` is a folder, an archive or a `gs://` prefix with the
 * logs at any depth, or one log. Only a bucket makes it call anything.
 * @throws {DumpError} `FILE_UNREADABLE` or `FOLDER_INVALID`, if `input` has no logs.
 */
export function analyzeFolder(input: LogsInput, options: AnalyzeOptions = {}): Promise<Analysis> {
  return withScope({ signal: options.signal }, (signal) =>
    withScratch(async (scratch) => {
      const needs = needsOf(CLUSTER_RULES);
      const folder = await openLogs(input, { ...options, signal, scratch, wanted: wantedFor(needs) });
      const seen = await readFolderFacts(withoutSuperseded(folder), needs, signal);
      return conclude(withUnusualErrors(findCauses(CLUSTER_RULES, seen.facts), seen), seen);
    }),
  );
}
