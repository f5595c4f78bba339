// Redacts parsed data, where a key, a flag or a `name` field tells that a value is secret.
import { isRecord } from '../support/collections.js';
import { isSecretValue } from './named-values.js';
import { NAME_HINTS, secrecyOf } from './names.js';
import { REDACTED, type OnSecret, type SecretKind } from './secret.js';
import { redactText, type RedactOptions } from './text.js';
import { isHarmless } from './values.js';

const HINT = new RegExp(NAME_HINTS.join('|'), 'i');

/** A copy without its secrets. `rewrite` is then applied to every key and string. */
export function redactData<T>(data: T, onSecret: OnSecret, options: RedactOptions = {}): T {
  const rewrite = (text: string): string => options.rewrite?.(Buffer.from(text)).toString() ?? text;
  const blank = (kind: SecretKind): string => (onSecret(kind), REDACTED);
  const redactString = (text: string, names: unknown[]): string =>
    names.some((name) => makesSecret(name, text)) ? blank('named-value') : redactText(text, onSecret, options.known);
  const copy = (value: unknown, names: unknown[]): unknown => {
    if (typeof value === 'string') return rewrite(redactString(value, names));
    // The argument after a flag is that flag's value.
    if (Array.isArray(value))
      return value.map((item, index) => copy(item, isValueOf(value[index - 1], item) ? [value[index - 1]] : []));
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).map(([key, member]) => [rewrite(key), copyMember(value, key, member)]);
    return Object.fromEntries(entries);
  };
  const copyMember = (owner: Record<string, unknown>, key: string, member: unknown): unknown => {
    if (key === 'value') return copy(member, [owner.name, owner.key]);
    if (key === 'binaryData' && isRecord(member))
      return Object.fromEntries(
        Object.entries(member).map(([name, bytes]) => [
          rewrite(name),
          bytes === REDACTED ? bytes : blank('binary-data'),
        ]),
      );
    if (key === 'env' && Array.isArray(member))
      return copy(
        member.map((each: unknown) =>
          isRecord(each) && each.value && each.value !== REDACTED ? { ...each, value: blank('env-value') } : each,
        ),
        [],
      );
    // A tool's copy of an object, in an annotation, holds its variables too.
    if (key.includes('/') && typeof member === 'string' && /"env":\s*\[/.test(member)) return blank('env-value');
    return copy(member, [key]);
  };
  return copy(data, []) as T;
}

function makesSecret(name: unknown, value: string): boolean {
  if (typeof name !== 'string' || !HINT.test(name)) return false;
  const secrecy = secrecyOf(name);
  return secrecy !== undefined && isSecretValue(name, secrecy, value) && !isHarmless(name, value);
}

function isValueOf(flag: unknown, item: unknown): boolean {
  return typeof flag === 'string' && /^--?[\w.-]+$/.test(flag) && !String(item).startsWith('-');
}
