// Finds the values of secret keys, flags and variables within one line of YAML, JSON, TOML, shell or Go's output.
import { NAME_HINTS, namesPassword, secrecyOf, type Secrecy } from './names.js';
import type { Span } from './secret.js';
import { endOf, valueAt } from './value-at.js';
import { looksGenerated, looksRandom } from './values.js';

const MAX_NAME_LENGTH = 96;
const HINT = new RegExp(NAME_HINTS.join('|'), 'gi');
const NAME_START = /(?:\\[nrt]|\\u00..)?([\w.-]*)$/;
const NAME_END = /[\w.-]*/y;

// What can separate a name from its value. A quote may be escaped to any depth.
const ASSIGNMENT =
  /(?:\\*["'`])?\]?(?:[ \t]{0,32}(?::=|=>|->|=(?!=))[ \t]{0,32}|[ \t]?:[ \t]{0,32}|>(?=[^<]{1,512}<\/))/y;
const NEXT_ARGUMENT = /(?:\\*["'])?(?:, ?| +)(?!\\*["']?-)/y;
const VALUE_FIELD = /(?:\\*["'])?(?:,| |\\+n){1,64}(?:\\*["'])?value(?:\\*["'])? ?[:=] ?/iy;
const NEXT_WORD = /[ \t]{1,32}(?:(?:is|was):? )?|\\*["'], ?(?=\\*["'])/y;

/** What can stand before a key in YAML: indentation and a dash, after a line break or a log's own prefix. */
const BEFORE_YAML_KEY = /(?:^|\\n|\]: |: {2})[ \t]*(?:- )?$/;
/** The `example.com/` of an annotation's key. */
const ANNOTATION_DOMAIN = /(?<![\w/.:@-])(?:[a-z\d-]+\.)+[a-z]+\/$/;
const FILE_OR_HOST =
  /\.(?:ya?ml|txt|pem|conf|log|sh|py|rb|rs|js|ts|java|c|cc|cpp|so|com|net|org|io|svc|local|internal)$/;
/** As in "failed to get token: connection refused". */
const WORD_OF_A_SENTENCE = /^(?:[A-Za-z][a-z]{0,13}(?:-[a-z]{1,13}){0,2}|[A-Z]{2,5}|[\w./-]+:)[.,]?$/;
const ERROR_MESSAGE =
  /(?:(?:permission|access|connection|context|operation|authentication|no such|not|invalid|failed|unable|cannot|could not|error|unexpected|missing|timed|read-only|password (?:expiry|changed?))[ :]|(?:open|read|stat|dial|get|post) [/"t\\]|(?:x509|tls|oauth2|rpc error|pam_unix\S{0,40}): |EOF\b)/iy;
/** The tag of `vault-token:latest`, and the port of `auth:8080`. */
const TAG_OR_PORT = /^(?:latest|v?\d+(?:\.\d+)+[\w.-]*|\d{2,5}(?:[/:].*)?)$/;

interface Name {
  text: string;
  secrecy: Secrecy;
  start: number;
  end: number;
}

export function findNamedValues(line: string): Span[] {
  const spans: Span[] = [];
  for (let from = 0; ;) {
    HINT.lastIndex = from;
    const hint = HINT.exec(line);
    if (!hint) return spans;
    const before = NAME_START.exec(line.slice(Math.max(hint.index - MAX_NAME_LENGTH, from), hint.index))?.[1] ?? '';
    const start = hint.index - before.length;
    from = endOf(NAME_END, line, hint.index) ?? line.length;
    const text = line.slice(start, Math.min(from, start + 2 * MAX_NAME_LENGTH));
    const secrecy = secrecyOf(text);
    const value = secrecy && secretAfter(line, { text, secrecy, start, end: from });
    if (!value) continue;
    spans.push(value);
    from = value.end;
  }
}

/** Whether a value is secret, given only how sure its name is. */
export function isSecretValue(name: string, secrecy: Secrecy, value: string): boolean {
  // A bare `key` is mostly that of a map or a cache, and is often an id.
  return secrecy === 'certain' || (/^-*keys?$/i.test(name) ? looksRandom(value) : looksGenerated(value));
}

function secretAfter(line: string, name: Name): Span | undefined {
  const start =
    endOf(VALUE_FIELD, line, name.end) ??
    endOf(ASSIGNMENT, line, name.end) ??
    (name.text.startsWith('-') ? endOf(NEXT_ARGUMENT, line, name.end) : undefined);
  if (start === undefined) return secretInSentence(line, name);
  const separator = line.slice(name.end, start);
  // In --flag="value", this quote would open the value. In "NAME=", it closes the text around the name.
  if (/^[=:]$/.test(separator) && /^\\*["'](?:[,\]}\s]|$)/.test(line.slice(start, start + 12))) return undefined;
  if (name.secrecy === 'possible') return wordIf(line, start, (word) => isSecretValue(name.text, 'possible', word));

  const context = line.slice(Math.max(name.start - 64, 0), name.start);
  const before = context.replace(ANNOTATION_DOMAIN, '');
  const isYaml = /^:\s/.test(separator) && (BEFORE_YAML_KEY.test(before) || /cookie$/i.test(name.text));
  const isQuoted = /^\\*["']/.test(line.slice(start, start + 12));
  if (/^(?:\\*["'`])?\]?:\s*$/.test(separator)) {
    // Go's errors put a colon after a path, a URL or a host, whose last part is then no key.
    const isKey = isYaml || (isQuoted && /["']/.test(separator));
    const isLocation = before.endsWith('/') || (!isKey && (context.endsWith('/') || FILE_OR_HOST.test(name.text)));
    if (isLocation) return wordIf(line, start, looksRandom);
    if (/\s$/.test(separator) && endOf(ERROR_MESSAGE, line, start)) return undefined;
  }

  const extent = !isYaml ? 'word' : /["\\]/.test(before) ? 'quotedLine' : 'line';
  const value = valueAt(line, start, { name: name.text, extent });
  if (value?.start !== start || isYaml || namesPassword(name.text)) return value;
  const text = line.slice(value.start, value.end);
  const isProse = /^(?:\\*["']:|:)?\s+$/.test(separator) && WORD_OF_A_SENTENCE.test(text);
  return isProse || (separator === ':' && TAG_OR_PORT.test(text)) ? undefined : value;
}

/** As in .netrc, in SQL's `PASSWORD '...'`, and in "the token is ...". */
function secretInSentence(line: string, { text, secrecy, end }: Name): Span | undefined {
  const start = endOf(NEXT_WORD, line, end);
  if (start === undefined) return undefined;
  const isSure = secrecy === 'certain' && namesPassword(text) && line.startsWith(" '", end);
  return wordIf(line, start, (word) => isSure || looksRandom(word));
}

/** Only a short piece is read first, so that a line full of names whose values are not taken costs linear time. */
function wordIf(line: string, start: number, isSecret: (word: string) => boolean): Span | undefined {
  const place = { name: '', extent: 'word' } as const;
  const piece = line.slice(start, start + 256);
  const sample = valueAt(piece, 0, place);
  return sample && isSecret(piece.slice(sample.start, sample.end)) ? valueAt(line, start, place) : undefined;
}
