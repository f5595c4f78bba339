// For a terminal. It reads top down, and the usual case fits one screen.
import type { AnalysisFinding, Evidence } from '../diagnose/finding.js';
import { parseLine } from '../logs/record.js';
import { distinct } from '../support/collections.js';
import { abbreviate, count, excerptAround } from '../support/text.js';
import type { Reportable } from './analysis-json.js';
import { changesAsText } from './changes-text.js';
import { logsCommandFor } from './logs-command.js';
import { sharedAsText } from './shared-text.js';
import { statusTable } from './status-table.js';
import { wrap as wrapText } from './table.js';
import { howToSeeMore, verdictOf } from './verdict.js';
import {
  describeIgnored,
  groupMissing,
  indexSymptoms,
  nameOf,
  onNodes,
  placeOf,
  readable,
  rootsOf,
  UNUSUAL,
  whenSeen,
} from './wording.js';

const MOST_IN_FULL = 3;
const MOST_IN_BRIEF = 15;
const MOST_SYMPTOMS = 8;
const MOST_UNUSUAL = 3;
const MOST_MISSING = 4;
const LINES_OF_EVIDENCE = 2;
const KLOG_HEADER = /^[IWEF]\d{4} [\d:.]+ +\d+ \S+\] /;

export function analysisAsText(analysis: Reportable, terminal: number | undefined, path?: string): string {
  const columns = terminal ?? 100;
  const { findings, missing, machines } = analysis;
  const symptomsOf = indexSymptoms(findings);
  const wrap = (text: string, indent = '', hang = indent): string => wrapText(text, columns, indent, hang);
  const quote = (evidence: Evidence): string[] => {
    // Wrapping at words wastes a part of each line.
    const room = (columns - 16) * LINES_OF_EVIDENCE;
    const whole = readable(parseLine(evidence.text).body);
    const message = whole.length > room ? whole.replace(KLOG_HEADER, '…') : whole;
    const shown = excerptAround(message, readable(evidence.match ?? ''), room);
    return [`  ${placeOf(evidence)}`, wrap(shown, '    ')];
  };
  const inFull = (finding: AnalysisFinding): string[] => {
    const [advice = '', ...commands] = finding.remedy.split('\n');
    const unusual = finding.evidence.filter((each) => each.unusual).slice(0, MOST_UNUSUAL);
    return [
      wrap(heading(finding), '', '    '),
      wrap([finding.reason, whenSeen(finding), sharedAsText(finding)].filter(Boolean).join(' '), '  '),
      ...leadingEvidence(finding).flatMap(quote),
      ...(unusual.length > 0 ? [wrap(UNUSUAL, '  '), ...unusual.flatMap(quote)] : []),
      wrap(`Remedy: ${advice}`, '  '),
      // A command is left on one line, so that it can be pasted.
      ...commands.map((command) => `    ${command}`),
      ...distinct([path && logsCommandFor(finding, path)]).map((command) => `  Around it: ${command}`),
      ...atMost(
        MOST_SYMPTOMS,
        symptomsOf(finding),
        'symptom',
        (each) => `Leads to ${nameOf(each)}${onNodes(each.nodes)}`,
      ).map((line) => wrap(line, '  ', '    ')),
    ];
  };

  const roots = rootsOf(findings);
  const inDetail = roots.filter(({ status }) => status === roots[0]?.status).slice(0, MOST_IN_FULL);
  const inBrief = roots.filter((root) => !inDetail.includes(root)).flatMap((root) => [root, ...symptomsOf(root)]);
  const recovered = distinct(findings.map(({ id, status }) => (status === 'recovered' ? id : undefined)));
  const unseen = groupMissing(missing);
  const rest = [
    ...atMost(MOST_IN_BRIEF, inBrief, 'finding', heading).map((line) => wrap(line, '', '    ')),
    ...(recovered.length > 0 ? [wrap(`Recovered: ${recovered.join(', ')}`, '', '  ')] : []),
    ...atMost(MOST_IN_BRIEF, analysis.ignored ?? [], 'ignored finding', describeIgnored).map((line) =>
      wrap(line, '', '  '),
    ),
    ...unseen
      .slice(0, MOST_MISSING)
      .map(({ parts, reason }) =>
        wrap(excerptAround(`Not seen: ${abbreviate(parts, 2)} (${reason})`, '', 2 * columns - 20), '', '  '),
      ),
    ...(unseen.length > MOST_MISSING
      ? [`Not seen: ${count(unseen.length - MOST_MISSING, 'more thing')}, which -o json and -o html list.`]
      : []),
    ...distinct([howToSeeMore(analysis)]).map((advice) => wrap(advice)),
  ];
  const sections = [
    [wrap(verdictOf(analysis))],
    machines ? [statusTable(machines, analysis.nodes, terminal).trimEnd()] : [],
    ...inDetail.map(inFull),
    changesAsText(analysis).map((line) => wrap(line.trimStart(), /^ */.exec(line)?.[0], '      ')),
    rest,
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

/** An object's state says that it is in trouble. Its log or its events, if they come next, say why. */
function leadingEvidence({ evidence }: AnalysisFinding): Evidence[] {
  const [first, second] = evidence;
  const goesOn = first?.line === undefined && second && !second.unusual && second.file !== first?.file;
  return evidence.slice(0, goesOn ? 2 : 1);
}

function heading(finding: AnalysisFinding): string {
  return `${finding.status.toUpperCase()} ${nameOf(finding)}${onNodes(finding.nodes)}`;
}

function atMost<T>(most: number, items: T[], noun: string, describe: (item: T) => string): string[] {
  const lines = items.slice(0, most).map(describe);
  return items.length > most
    ? [...lines, `And ${count(items.length - most, `more ${noun}`)}, which -o json and -o html list.`]
    : lines;
}
