import { isRecord } from '../support/collections.js';
import { escapeControls } from './yaml-scalar.js';

/** JSON indented by two spaces. What lies `depth` levels down is its own chunk, so no string grows with the input. */
export function* jsonChunks(document: unknown, depth: number): Generator<string> {
  yield* chunks(document, depth, '');
  yield '\n';
}

/** A value for a line that begins with `indent`. */
export function jsonText(value: unknown, indent: string): string {
  return escapeControls(JSON.stringify(value ?? null, null, 2)).replaceAll('\n', `\n${indent}`);
}

function* chunks(value: unknown, depth: number, indent: string): Generator<string> {
  const members = depth > 0 ? membersOf(value) : [];
  if (members.length === 0) {
    yield jsonText(value, indent);
    return;
  }
  const isList = Array.isArray(value);
  let before = isList ? '[' : '{';
  for (const [label, member] of members) {
    yield `${before}\n${indent}  ${label}`;
    yield* chunks(member, depth - 1, `${indent}  `);
    before = ',';
  }
  yield `\n${indent}${isList ? ']' : '}'}`;
}

function membersOf(value: unknown): [label: string, member: unknown][] {
  if (Array.isArray(value)) return value.map((item) => ['', item]);
  const entries = isRecord(value) ? Object.entries(value).filter(([, member]) => member !== undefined) : [];
  return entries.map(([key, member]) => [`${jsonText(key, '')}: `, member]);
}
