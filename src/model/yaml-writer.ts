// YAML in kops' layout: keys sorted, lists not indented under their key, no anchors.
import { isRecord } from '../support/collections.js';
import { compareText } from '../support/text.js';
import { yamlInline, yamlNumber, yamlString } from './yaml-scalar.js';

/** YAML allows a key 1,024 characters before it needs the explicit `? key` form. */
const LONGEST_IMPLICIT_KEY = 1000;
const NO_SCALAR = Symbol('no scalar');

/** Whether a field is left out. `parentKey` is what its mapping, or the list that holds that, stands under. */
export type Omits = (key: string, value: unknown, parentKey: string) => boolean;

/** A mapping as a document. Each item of a top-level list is its own chunk, so no string grows with the input. */
export function* yamlChunks(document: object, omits?: Omits): Generator<string> {
  const entries = Object.entries(document).filter(([, value]) => value !== undefined);
  if (entries.length === 0) yield '{}\n';
  for (const [key, value] of entries.sort(([a], [b]) => compareText(a, b))) {
    if (Array.isArray(value) && value.length > 0) {
      yield `${yamlInline(key)}:\n`;
      const place = new Place(undefined, key, '', omits);
      for (const item of value) yield place.write(item);
    } else {
      yield new Place(key, '', '', omits).write(value);
    }
  }
}

/** One item of a top-level list. */
export function yamlItem(value: unknown): string {
  return new Place(undefined, '', '', undefined).write(value);
}

/**
 * Writes what stands under one key, or after one dash, in each item of a list. Items are much alike, so it keeps the
 * order of the last mapping's keys, and the text of the last scalar.
 */
class Place {
  /** `undefined` after a dash. */
  readonly #key: string | undefined;
  readonly #parentKey: string;
  readonly #indent: string;
  readonly #omits: Omits | undefined;
  readonly #head: string;
  #last: unknown = NO_SCALAR;
  #text = '';
  #keys: string[] = [];
  #fields: Place[] = [];
  readonly #items: Place[] = [];

  constructor(key: string | undefined, parentKey: string, indent: string, omits: Omits | undefined) {
    this.#key = key;
    this.#parentKey = parentKey;
    this.#indent = indent;
    this.#omits = omits;
    const name = key === undefined ? '' : yamlInline(key);
    this.#head = key === undefined ? '-' : name.length > LONGEST_IMPLICIT_KEY ? `? ${name}\n${indent}:` : `${name}:`;
  }

  /** Whole lines, the first without its indent. Empty for a field that is left out. */
  write(value: unknown): string {
    if (value === this.#last) return this.#text;
    this.#last = typeof value === 'object' && value !== null ? NO_SCALAR : value;
    return (this.#text = this.#render(value));
  }

  #render(value: unknown): string {
    const key = this.#key;
    if (key !== undefined && (value === undefined || this.#omits?.(key, value, this.#parentKey))) return '';
    const isList = Array.isArray(value);
    const inner = isList && key !== undefined ? this.#indent : `${this.#indent}  `;
    const lines = isList ? this.#list(value, inner) : isRecord(value) ? this.#mapping(value, inner) : '';
    if (lines) return key === undefined ? `- ${lines}` : `${this.#head}\n${inner}${lines}`;
    return `${this.#head} ${scalar(value, this.#indent)}\n`;
  }

  #list(items: unknown[], indent: string): string {
    let lines = '';
    for (let index = 0; index < items.length; index++) {
      const place = (this.#items[index] ??= new Place(undefined, this.#key ?? this.#parentKey, indent, this.#omits));
      lines += (lines && indent) + place.write(items[index]);
    }
    return lines;
  }

  #mapping(mapping: Record<string, unknown>, indent: string): string {
    const keys = Object.keys(mapping);
    if (keys.length !== this.#keys.length || keys.some((key, index) => key !== this.#keys[index])) {
      this.#keys = keys;
      this.#fields = keys.toSorted().map((key) => new Place(key, this.#key ?? this.#parentKey, indent, this.#omits));
    }
    let lines = '';
    for (const field of this.#fields) {
      const text = field.write(mapping[field.#key ?? '']);
      if (text) lines += (lines && indent) + text;
    }
    return lines;
  }
}

/** Also for a collection that has no lines. */
function scalar(value: unknown, indent: string): string {
  if (typeof value === 'string') return yamlString(value, indent);
  if (typeof value === 'number') return yamlNumber(value);
  return isRecord(value) && Object.keys(value).length > 0 ? '{}' : JSON.stringify(value ?? null);
}
