// One page for an incident ticket. It has no script, and loads nothing.
import type { Analysis, AnalysisFinding, Evidence } from '../diagnose/finding.js';
import { groupBy } from '../support/collections.js';
import { abbreviate, count } from '../support/text.js';
import { STYLE } from './analysis-style.js';
import { describeDifferences } from './changes-text.js';
import { Markup, markup } from './markup.js';
import { howToSeeMore, verdictOf } from './verdict.js';
import {
  clockOf,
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

/** With more nodes than this in one state, each is a square that shows its name on hover. */
const MOST_NAMED = 24;
const STATES = { failed: 'failed', warning: 'with a warning', unseen: 'not seen', clear: 'with no finding' };

export function analysisAsHtml(analysis: Analysis): string {
  const { cluster, verdict, nodes, findings, ignored = [], changes = [], missing } = analysis;
  const [symptomsOf, advice] = [indexSymptoms(findings), howToSeeMore(analysis)];
  const tone =
    findings[0]?.status === 'failed' ? 'failed' : verdict === 'unknown' || missing.length > 0 ? 'unseen' : 'clear';
  const anchors = new Map(findings.map((finding, index) => [finding, `finding-${index}`]));
  const section = (finding: AnalysisFinding, isOpen: boolean): Markup =>
    findingSection(finding, anchors.get(finding), isOpen);
  const roots = rootsOf(findings);
  const recovered = findings.filter(({ status }) => status === 'recovered');
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Analysis of ${cluster ?? 'a kops cluster'}</title>
<style>${new Markup(STYLE)}</style>
<h1 class="${tone}">${verdictOf(analysis)}</h1>
${advice && markup`<p>${withCode(advice)}</p>`}
${nodes.length > 0 && markup`<h2>Nodes</h2>\n${nodeGrid(analysis, anchors)}`}
${timeline(findings, anchors)}
${roots.length > 0 && markup`<h2>Findings</h2>`}
${roots.map((root) => markup`${section(root, root.status === roots[0]?.status)}<div class="symptoms">${symptomsOf(root).map((each) => section(each, false))}</div>`)}
${recovered.length > 0 && markup`<h2>Over by now</h2>${recovered.map((each) => section(each, false))}`}
${listUnder('Differs from the baseline', describeDifferences(changes))}
${listUnder('Silenced', ignored.map(describeIgnored))}
${missing.length > 0 && markup`<h2>Not seen</h2><ul>${groupMissing(missing).map(({ parts, reason }) => markup`<li><b>${abbreviate(parts, MOST_NAMED)}</b>: ${reason}</li>`)}</ul>`}
</html>
`.source;
}

function listUnder(heading: string, lines: string[]): Markup | false {
  return lines.length > 0 && markup`<h2>${heading}</h2><ul>${lines.map((line) => markup`<li>${line}</li>`)}</ul>`;
}

function nodeGrid({ nodes, findings }: Analysis, anchors: Map<AnalysisFinding, string>): Markup[] {
  const active = findings.filter(({ status }) => status !== 'recovered');
  const byNode = groupBy(
    active.flatMap((finding) => finding.nodes.map((name) => ({ name, finding }))),
    ({ name }) => name,
  );
  const byState = groupBy(nodes, ({ state }) => state);
  return Object.entries(STATES).flatMap(([state, label]) => {
    const group = byState.get(state as keyof typeof STATES);
    if (!group) return [];
    const cells = group.map(({ name }) => {
      const own = (byNode.get(name) ?? []).map(({ finding }) => finding);
      const title = [name, ...own.map(({ id }) => id)].join('\n');
      const link = own[0] && markup` href="#${anchors.get(own[0])}"`;
      return markup`<a class="${state}" title="${title}"${link}>${group.length <= MOST_NAMED && name}</a>`;
    });
    return markup`<div class="nodes"><span>${group.length} ${label}</span><div>${cells}</div></div>\n`;
  });
}

function timeline(findings: AnalysisFinding[], anchors: Map<AnalysisFinding, string>): Markup | undefined {
  const rows = findings.flatMap((finding) => (finding.seen ? { finding, ...finding.seen } : []));
  if (rows.length === 0) return undefined;
  rows.sort((a, b) => a.first - b.first);
  const start = rows[0]?.first ?? 0;
  const length = rows.reduce((longest, { last }) => Math.max(longest, last - start), 1);
  const percent = (ms: number): string => `${((100 * ms) / length).toFixed(1)}%`;
  return markup`<h2>First and last sightings (UTC)</h2>
<table>${rows.map(
    ({
      finding,
      first,
      last,
    }) => markup`<tr><td><a href="#${anchors.get(finding)}">${nameOf(finding)}</a><td>${clockOf(first)}<td class="track">
<i class="${finding.status}" style="margin-left: ${percent(first - start)}; width: ${percent(last - first)}"></i><td>${clockOf(last)}\n`,
  )}</table>`;
}

function findingSection(finding: AnalysisFinding, anchor: string | undefined, isOpen: boolean): Markup {
  const { status, nodes, reason, remedy, evidence, causedBy } = finding;
  const [advice = '', ...commands] = remedy.split('\n');
  const [first, ...more] = evidence.filter(({ unusual }) => !unusual).map(quote);
  const unusual = evidence.filter((each) => each.unusual).map(quote);
  return markup`<details id="${anchor}"${isOpen && markup` open`}>
<summary><b class="badge ${status}">${status}</b> <b>${nameOf(finding)}</b>${onNodes(nodes)} <small>${causedBy && `caused by ${causedBy}`}</small></summary>
<p>${reason} ${whenSeen(finding)}</p>
${first}
${more.length > 0 && markup`<details><summary>${count(more.length, 'more piece')} of evidence</summary>${more}</details>`}
${unusual.length > 0 && markup`<p>${UNUSUAL}</p>${unusual}`}
<p><b>Remedy.</b> ${withCode(advice)}</p>
${commands.map((command) => markup`<pre>${command}</pre>`)}
${nodes.length > 2 && markup`<details><summary>All ${nodes.length} nodes</summary><p>${nodes.join(', ')}</p></details>`}
</details>\n`;
}

function withCode(prose: string): Markup[] {
  return prose.split('`').map((part, index) => (index % 2 ? markup`<code>${part}</code>` : markup`${part}`));
}

function quote(evidence: Evidence): Markup {
  const { line, text, context: { before = [], after = [] } = {} } = evidence;
  const rows = [...before, text, ...after].map((each, index) => {
    const number = line === undefined ? '' : line - before.length + index;
    return markup`<div${index === before.length && markup` class="hit"`}><span>${number}</span><span>${readable(each)}</span></div>`;
  });
  return markup`<figure><figcaption>${placeOf(evidence)}</figcaption>${rows}</figure>`;
}
