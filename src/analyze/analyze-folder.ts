import { conclude } from '../diagnose/conclude.js';
import { diagnose, needsOf } from '../diagnose/diagnose.js';
import type { Analysis } from '../diagnose/finding.js';
import type { RuleSet } from '../diagnose/rule.js';
import { readFolderFacts, wantedFor, type FolderFacts } from '../facts/folder-facts.js';
import { readFolderFlags } from '../facts/folder-flags.js';
import { withoutSuperseded } from '../facts/superseded.js';
import type { LogFolder } from '../folder/reader.js';
import type { Gap } from '../model/gap.js';
import type { LogsInput, OpenOptions } from '../open/locate.js';
import { openLogs } from '../open/open-logs.js';
import { ruleSetFor, type RuleOptions } from '../rules/own/rule-set.js';
import { withScope } from '../support/deadline.js';
import { withScratch } from '../support/temporary-folder.js';
import { activityOf } from './activity.js';
import { errorsOf, silencingUsual } from './baseline.js';
import { differences } from './differences.js';
import { nearbyLines } from './nearby-lines.js';
import { withUnusualErrors } from './unusual.js';

export interface AnalyzeOptions extends OpenOptions, RuleOptions {
  /** The logs of a good run, in any shape that the input may have. */
  baseline?: LogsInput | undefined;
  /** Whether to read the lines around the start of the trouble too, for the page. @default false */
  withLines?: boolean | undefined;
}

/**
 * Says what broke, from the logs that we or kops wrote. `input` is a folder, an archive or a `gs://` prefix with the
 * logs at any depth, or one log. Only a bucket makes it call anything.
 * @throws {DumpError} `FILE_UNREADABLE` or `FOLDER_INVALID` if `input` has no logs, or `RULES_INVALID`.
 */
export function analyzeFolder(input: LogsInput, options: AnalyzeOptions = {}): Promise<Analysis> {
  return withScope({ signal: options.signal }, (signal) =>
    withScratch(async (scratch) => {
      const ruleSet = ruleSetFor(options);
      const opening = { ...options, signal, scratch, wanted: wantedFor(needsOf(ruleSet)) };
      const folder = withoutSuperseded(await openLogs(input, opening));
      const analysis =
        options.baseline === undefined
          ? analyze(ruleSet, await readFolderFacts(folder, needsOf(ruleSet), signal))
          : await compare(
              ruleSet,
              { folder, baseline: withoutSuperseded(await openLogs(options.baseline, opening)) },
              signal,
            );
      return options.withLines
        ? { ...analysis, lines: await nearbyLines(analysis, folder, { scratch, signal }) }
        : analysis;
    }),
  );
}

function analyze(ruleSet: RuleSet, seen: FolderFacts): Analysis {
  const { findings, ignored } = diagnose(ruleSet, seen.facts);
  const analysis = conclude(withUnusualErrors(findings, seen), seen);
  return { ...analysis, ignored, activity: activityOf(analysis, seen.facts.logs) };
}

async function compare(
  ruleSet: RuleSet,
  { folder, baseline }: Record<'folder' | 'baseline', LogFolder>,
  signal: AbortSignal,
): Promise<Analysis> {
  const good = await readFolderFacts(baseline, needsOf(ruleSet), signal);
  const seen = await readFolderFacts(folder, needsOf(ruleSet), signal);
  const analysis = analyze(silencingUsual(ruleSet, good.facts), {
    ...seen,
    facts: { ...seen.facts, baseline: errorsOf(good.facts) },
    gaps: [...seen.gaps, ...ownGapsOf(good, seen)],
  });
  const changes = differences(
    { facts: good.facts, flags: await readFolderFlags(baseline, signal) },
    { facts: seen.facts, flags: await readFolderFlags(folder, signal) },
  );
  return { ...analysis, changes: [...changes, ...(analysis.changes ?? [])] };
}

/** What both runs lack is named once. */
function ownGapsOf(good: FolderFacts, seen: FolderFacts): Gap[] {
  const named = new Set(seen.gaps.map(({ part }) => part));
  return good.gaps
    .filter(({ part }) => !named.has(part))
    .map(({ part, reason }) => ({ part: `${part} in the baseline`, reason }));
}
