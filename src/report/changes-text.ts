// What changed shortly before the trouble began.
import type { Analysis, AnalysisFinding } from '../diagnose/finding.js';
import { HOUR_MS, MINUTE_MS } from '../logs/time.js';
import type { Change } from '../model/change.js';
import { distinct, groupBy, type NonEmpty } from '../support/collections.js';
import { abbreviate, count, printable } from '../support/text.js';
import { clockOf } from './wording.js';

const SHORTLY_MS = 6 * HOUR_MS;
/** A node is seen to be down before its operation ends, and clocks differ. */
const SLACK_MS = 2 * MINUTE_MS;
const MOST_LINES = 8;
const MOST_DIFFERENCES = 12;

/** A heading and its lines, or nothing. */
export function changesAsText({ findings, changes = [] }: Analysis): string[] {
  const ofItsOwn = changes.filter(({ fromBaseline }) => !fromBaseline);
  const differences = describeDifferences(changes);
  const more = differences.length - MOST_DIFFERENCES;
  return [
    ...(differences.length > 0 ? ['Differs from the baseline:'] : []),
    ...differences.slice(0, MOST_DIFFERENCES).map((line) => `  ${line}`),
    ...(more > 0 ? [`  And ${count(more, 'more difference')}, which -o json and -o html list.`] : []),
    ...recentChanges(findings, ofItsOwn),
  ];
}

export function describeDifferences(changes: Change[]): string[] {
  return changes
    .filter(({ fromBaseline }) => fromBaseline)
    .map(({ subject, what, was = '(none)', became = '(none)' }) =>
      printable(`${subject.name ?? 'nodes'}: ${what} ${was} -> ${became}`),
    );
}

function recentChanges(findings: AnalysisFinding[], changes: Change[]): string[] {
  const worst = ['failed', 'warning'].find((status) => findings.some((each) => each.status === status));
  const troubles = findings.filter(({ status }) => status === worst);
  const began = distinct(troubles.map(({ seen }) => seen?.first)).sort((a, b) => a - b)[0];
  const until = began === undefined ? changes.at(-1)?.time : began + SLACK_MS;
  // A warning that has no time, such as a certificate's, did not come from a change.
  if (until === undefined || (worst !== 'failed' && began === undefined)) return [];

  const blamed = blamedTemplates(troubles, changes);
  const isNear = ({ time = NaN }: Change): boolean => time <= until && until - time <= SHORTLY_MS;
  const shown = changes.filter((change) => isNear(change) || blamed.has(actOf(change)));
  // A rolling update does one thing to many nodes.
  const acts = [
    ...groupBy(shown, (each) =>
      isOneOfMany(each) ? [each.subject.kind, each.what, each.became, each.by].join() : actOf(each),
    ).values(),
  ];
  if (acts.length === 0) return [];
  const weight = ([first]: NonEmpty<Change>): number => Number(first.what === 'template');
  const kept = new Set(acts.toSorted((a, b) => weight(a) - weight(b)).slice(-MOST_LINES));
  return [
    began === undefined ? 'The latest changes (UTC):' : 'Changed shortly before (UTC):',
    ...acts.filter((act) => kept.has(act)).flatMap(describeAct),
    ...(acts.length > kept.size
      ? [`  And ${count(acts.length - kept.size, 'earlier change')}, which -o json lists.`]
      : []),
  ].map(printable);
}

/** However long ago a template was set, it matters if only its machines fail. */
function blamedTemplates(findings: AnalysisFinding[], changes: Change[]): Set<string> {
  const names = new Set(findings.flatMap(({ shared = [] }) => shared.map(({ value }) => value)));
  return new Set(changes.filter(({ what, became = '' }) => what === 'template' && names.has(became)).map(actOf));
}

function actOf({ time, subject }: Change): string {
  return `${time ?? ''} ${subject.kind} ${subject.name ?? ''}`;
}

function isOneOfMany({ subject, was, what }: Change): boolean {
  return subject.kind !== 'object' && was === undefined && what !== 'template';
}

function describeAct(act: NonEmpty<Change>): string[] {
  const [first] = act;
  const { time, by } = first;
  const subjects = abbreviate(distinct(act.map(({ subject }) => subject.name)), 2);
  const head = `${time === undefined ? '' : `${clockOf(time).slice(0, 16)} `}${subjects}: ${describe(first)}`;
  const details = isOneOfMany(first) ? [] : act.slice(1);
  return [`  ${head}${by ? `, by ${by}` : ''}`, ...details.map((each) => `    ${describe(each)}`)];
}

function describe({ what, was, became }: Change): string {
  if (was && became) return `${what} ${was} -> ${became}`;
  return became ? `${what} (${became})` : what;
}
