// One streaming pass over one log, for all the rules at once.
import { expectedFailure } from '../../support/errors.js';
import type { Evidence } from '../finding.js';
import { gradeLine, GRADES, type Grade, type LineTest, type LogRule } from '../log-rule.js';
import { LOG_RULES } from '../rules/index.js';
import { blocksOf, type Block, type Span } from './blocks.js';
import { splitLine, timeOf } from './line.js';
import { LiteralSearch } from '../../support/literal-search.js';

/** A program that is stuck repeats itself more often than this. After a longer pause, a new streak begins. */
const LONGEST_PAUSE_MS = 6 * 60_000;
/** Lines can name any number of programs. Past this, they are taken to be the log's own. */
const MOST_TRACES = 1000;

export interface Sighting extends Omit<Evidence, 'file'> {
  time: number | undefined;
}

/** The lines of one grade that one program wrote for one rule, since that fault last ended. */
export interface Trace {
  id: string;
  grade: Grade;
  program: string;
  first: Sighting;
  last: Sighting;
  /** The lines up to the last that have no long pause between them. */
  streak: { lines: number; since: number | undefined };
  /** How often in a row the fault came back soon after it had ended. */
  relapses: number;
  /** The line of this log that ended it. */
  endedBy?: Sighting;
}

export interface LogScan {
  traces: Trace[];
  /** From its first and last lines, where they say. */
  startsAt?: number | undefined;
  endsAt?: number | undefined;
  host?: string | undefined;
  /** Why it could not be read to its end. */
  problem?: string;
}

export interface LogSource {
  /** Whose lines they are, unless they say otherwise. */
  program: string;
  now: number;
}

/** A line, and the literals that were found in it so far. */
interface Candidate {
  span: Span;
  rules: Set<LogRule>;
  found: Map<LineTest, Span>;
}

let literals: LiteralSearch<{ rule: LogRule; test: LineTest }> | undefined;

export async function scanLog(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  source: LogSource,
): Promise<LogScan> {
  const traces = new Map<string, Trace>();
  const scan: Omit<LogScan, 'traces'> = {};
  const firstTime = (lines: string[]): number | undefined => {
    for (const line of lines) {
      const time = timeOf(line, source.now);
      if (time !== undefined) return time;
    }
    return undefined;
  };
  try {
    for await (const block of blocksOf(chunks)) {
      scanBlock(block, traces, source);
      const ending = block.edge('end');
      scan.startsAt ??= firstTime(block.edge('start'));
      scan.endsAt = firstTime(ending) ?? scan.endsAt;
      scan.host = splitLine(ending.find(Boolean) ?? '').host ?? scan.host;
    }
  } catch (error) {
    scan.problem = expectedFailure(error).message;
  }
  return { ...scan, traces: [...traces.values()] };
}

function scanBlock(block: Block, traces: Map<string, Trace>, source: LogSource): void {
  const spans = new Map<Sighting, Span>();
  const judge = ({ span, rules, found }: Candidate): void => {
    const text = block.text(span);
    for (const rule of rules) {
      const [grade, test] = gradeLine(rule, text, found) ?? [];
      if (!grade || !test) continue;
      const match = block.text(found.get(test) ?? span);
      const sighting = { line: block.lineNumberAt(span.start), text, match, time: timeOf(text, source.now) };
      spans.set(sighting, span);
      const program = (traces.size < MOST_TRACES && splitLine(text).program) || source.program;
      addSighting(traces, { rule, grade, program }, sighting);
    }
  };

  let candidate: Candidate | undefined;
  (literals ??= indexLiterals()).search(block.bytes, (start, end, { rule, test }) => {
    if (!candidate || end > candidate.span.end) {
      if (candidate) judge(candidate);
      candidate = { span: block.spanAt(start), rules: new Set(), found: new Map() };
    }
    candidate.rules.add(rule);
    candidate.found.set(test, { start, end });
  });
  if (candidate) judge(candidate);

  // Most sightings are soon replaced by a later one, so only those that are left get their surroundings.
  for (const { first, last, endedBy } of traces.values()) {
    for (const sighting of [first, last, endedBy]) {
      const span = sighting && spans.get(sighting);
      if (span) sighting.context ??= block.around(span);
    }
  }
}

function addSighting(
  traces: Map<string, Trace>,
  { rule, grade, program }: { rule: LogRule; grade: Grade; program: string },
  sighting: Sighting,
): void {
  const { id } = rule;
  if (grade === 'ending') {
    for (const trace of traces.values())
      if (trace.id === id && trace.grade !== 'ending' && canEnd(rule, program, trace)) trace.endedBy ??= sighting;
  }
  const key = `${id} ${grade} ${program}`;
  const trace = traces.get(key);
  const streak = { lines: 1, since: sighting.time };
  const pauseMs = (sighting.time ?? NaN) - (trace?.last.time ?? NaN);
  if (!trace || trace.endedBy) {
    const relapses = trace && pauseMs <= LONGEST_PAUSE_MS ? trace.relapses + 1 : 0;
    traces.set(key, { id, grade, program, first: sighting, last: sighting, streak, relapses });
    return;
  }
  const hasPaused = pauseMs > LONGEST_PAUSE_MS;
  trace.streak = hasPaused ? streak : { lines: trace.streak.lines + 1, since: trace.streak.since ?? sighting.time };
  trace.last = sighting;
}

export function canEnd({ endedByProgram }: LogRule, program: string, trace: Trace): boolean {
  return endedByProgram === 'any' || program === trace.program;
}

function indexLiterals(): NonNullable<typeof literals> {
  return new LiteralSearch(
    LOG_RULES.flatMap((rule) =>
      GRADES.flatMap((grade) => rule[grade] ?? []).flatMap((test) =>
        test.holds.map((literal): [string, { rule: LogRule; test: LineTest }] => [literal, { rule, test }]),
      ),
    ),
  );
}
