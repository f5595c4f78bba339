// YAML in kops' layout: keys sorted, lists not indented under their key, no anchors.
import { isRecord } from '../support/collections.js';
import { yamlInline, yamlNumber, yamlString } from './yaml-scalar.js';

/** YAML allows a key 1,024 characters before it needs the explicit `? key` form. */
const MAX_IMPLICIT_KEY_LENGTH = 1000;

/** A mapping as a document. Each item of a top-level list is its own chunk, so no string grows with the input. */
export function* yamlChunks(document: object): Generator<string> {
  const mapping = document as Record<string, unknown>;
  const keys = sortedKeys(mapping);
  if (keys.length === 0) yield '{}\n';
  for (const key of keys) {
    const value = mapping[key];
    if (Array.isArray(value) && value.length > 0) {
      yield `${keyText(key, '')}\n`;
      for (const item of value) yield yamlItem(item);
    } else {
      yield field(key, value, '');
    }
  }
}

/** One item of a top-level list. */
export function yamlItem(value: unknown): string {
  return listItem(value, '');
}

/** Like `field` and `block`, this returns whole lines, and leaves the first one for its caller to indent. */
function listItem(value: unknown, indent: string): string {
  return `- ${block(value, `${indent}  `) || scalarLine(value, indent)}`;
}

function field(key: string, value: unknown, indent: string): string {
  const inner = Array.isArray(value) ? indent : `${indent}  `;
  const lines = block(value, inner);
  return keyText(key, indent) + (lines ? `\n${inner}${lines}` : ` ${scalarLine(value, indent)}`);
}

/** The lines of a list or a mapping. A scalar and an empty collection have none. */
function block(value: unknown, indent: string): string {
  let lines = '';
  if (Array.isArray(value)) for (const item of value) lines += (lines && indent) + listItem(item, indent);
  if (isRecord(value)) for (const key of sortedKeys(value)) lines += (lines && indent) + field(key, value[key], indent);
  return lines;
}

function sortedKeys(mapping: Record<string, unknown>): string[] {
  return Object.keys(mapping)
    .filter((key) => mapping[key] !== undefined)
    .sort();
}

function keyText(key: string, indent: string): string {
  const text = yamlInline(key);
  return text.length > MAX_IMPLICIT_KEY_LENGTH ? `? ${text}\n${indent}:` : `${text}:`;
}

function scalarLine(value: unknown, indent: string): string {
  if (typeof value === 'string') return `${yamlString(value, indent)}\n`;
  return `${typeof value === 'number' ? yamlNumber(value) : JSON.stringify(value ?? null)}\n`;
}
