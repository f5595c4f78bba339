// Decides from a value's own text whether it can be a secret.
import { REDACTED } from './secret.js';

const MAX_HARMLESS_LENGTH = 256;

/** Switches, empty values, small numbers, versions, durations, and placeholders. */
const PLAIN_SETTING =
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|enabled|disabled|required|optional|simple|basic|kerberos|~|\*+|[<[(]?(?:nil|none|masked|hidden|redacted|omitted)[>\])]?|-?\d{1,3}|v?\d{1,3}(?:\.\d{1,3}){2}(?:-[a-z\d.]+)?|(?:\d+(?:\.\d+)?(?:ms|s|m|h))+|\$\{\w+\}?|\$\(\w+\)?|%[sqv]|\{\{.*|)$/i;
/** Mixed case or digits would make it a password that starts with a dollar sign. */
const VARIABLE = /^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+)$/;
/** Random text has capitals, and the paths of key files seldom do. */
const PATH = /^(?:~|\.\.?|\$\{?\w+\}?)?(?:\/[a-z\d._@+-]+)+\/?$/;
const OBJECT_NAME = /^[a-z\d-]+\/[a-z\d.-]+$/;

const TOKEN = /^[\w+/=.~-]{16,}$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const CAMEL_CASE_WORDS = /^[a-z]*(?:[A-Z][a-z]{2,})+\d{0,2}$/;

export function isHarmless(name: string, value: string): boolean {
  if (value.length > MAX_HARMLESS_LENGTH) return false;
  return (
    value === REDACTED ||
    [PLAIN_SETTING, VARIABLE, PATH].some((pattern) => pattern.test(value)) ||
    // Kubernetes logs which Secret it means as secret="namespace/name".
    (/secret$/i.test(name) && OBJECT_NAME.test(value))
  );
}

/** Whether it is one word with a long run of random mixed case. Kubernetes' names, ids and digests have none. */
export function looksRandom(value: string): boolean {
  if (!TOKEN.test(value)) return false;
  const count = (pattern: RegExp, run: string): number => run.match(pattern)?.length ?? 0;
  return value
    .slice(0, MAX_HARMLESS_LENGTH)
    .split(/[^A-Za-z\d]/)
    .some(
      (run) =>
        run.length >= 10 &&
        count(/[A-Z]/g, run) >= Math.max(run.length / 8, 2) &&
        count(/[a-z]/g, run) >= 2 &&
        !CAMEL_CASE_WORDS.test(run),
    );
}

/** As `looksRandom`, but it also accepts hex and UUIDs, which elsewhere are mostly ids. */
export function looksGenerated(value: string): boolean {
  if (looksRandom(value) || UUID.test(value)) return true;
  const lastPart = /^(?:[a-z]{1,8}[-_]){0,2}([A-Za-z\d]{20,})$/.exec(value)?.[1] ?? '';
  return /\d[A-Za-z]/.test(lastPart);
}
