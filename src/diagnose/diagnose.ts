// Rules and facts in, findings out. `analyze` and `status` differ only in where their facts come from.
import { CHANGE_QUERIES } from '../facts/changes/index.js';
import type { Facts, Needs } from '../facts/facts.js';
import { controlPlaneOf } from '../facts/nodes.js';
import { patternsOf } from '../logs/patterns.js';
import { distinct } from '../support/collections.js';
import { addMeasured } from './add-measured.js';
import { applyRules } from './apply-rules.js';
import type { AnalysisFinding } from './finding.js';
import { toFindings } from './findings.js';
import { logJudge } from './judge-logs.js';
import { linkCauses } from './link-causes.js';
import { keepMostSpecific } from './most-specific.js';
import type { Judged, RuleSet } from './rule.js';

export function needsOf({ rules }: RuleSet): Needs {
  return {
    patterns: rules.map(patternsOf),
    queries: distinct([...rules.flatMap((rule) => ('reads' in rule && rule.reads) || []), ...CHANGE_QUERIES]),
  };
}

export function findCauses(ruleSet: RuleSet, facts: Facts): AnalysisFinding[] {
  const { rules } = ruleSet;
  const judgeLogs = logJudge(facts);
  const judges = rules.map((rule) =>
    'judge' in rule ? rule : { id: rule.id, judge: () => addMeasured(judgeLogs(rule), rule.measure?.(facts) ?? []) },
  );
  const verdicts: Judged[] = keepMostSpecific(applyRules(judges, facts), rules);
  linkCauses(verdicts, ruleSet, controlPlaneOf(facts));
  const worthShowing = verdicts.filter(({ isGuess, status }) => !isGuess || status === 'failed');
  return toFindings(worthShowing, rules, facts);
}
