// The `yaml` package's own styles are not safe here: it writes " \n" as a block that reads back as "\n".
import { LRUCache } from 'lru-cache';
import { unicodeEscape } from '../support/text.js';

/** Text that some YAML 1.1 or 1.2 parser reads as another type. */
const OTHER_TYPE = new RegExp(
  `^(?:${[
    '~|null|true|false|y|n|yes|no|on|off|<<|=',
    String.raw`[-+]?\.(?:inf|nan)`,
    String.raw`[-+]?0_*[xob][-+]?[\da-f_]*`,
    String.raw`[-+]?[\d_]*(?:\.[\d_]*)?(?:e[-+]?[\d_]+)?`,
    String.raw`[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?`,
    String.raw`\d{4}-\d\d?-\d\d?(?:[t ].*)?`,
  ].join('|')})$`,
  'i',
);
const SYNTAX = /^(?:[\s,[\]{}#&*!|>'"%@`]|[-?:](?: |$)|---|\.\.\.)|: | #|[\s:]$/;
const NEEDS_ESCAPE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/u;
const LEFT_RAW_BY_JSON = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** Most names, enums and links. One test settles them, in place of the three above. */
const ALWAYS_PLAIN = /^(?!false$|e[-+\d_])[a-z][\w.:/#=+@-]{3,}[\w=]$/i;
const MIN_CACHED_LENGTH = 256;

/** Boot scripts and certificates repeat on every instance, and are most of a dump's bytes. */
const rendered = new LRUCache<string, { indent: string; yaml: string }>({
  maxSize: 2 ** 22,
  sizeCalculation: ({ yaml }) => yaml.length,
});

/** A value on a line that begins with `indent`. */
export function yamlString(text: string, indent: string): string {
  if (text.length < MIN_CACHED_LENGTH) return render(text, indent);
  const known = rendered.get(text);
  if (known?.indent === indent) return known.yaml;
  const yaml = render(text, indent);
  rendered.set(text, { indent, yaml });
  return yaml;
}

/** The one-line form, which keys need. */
export function yamlInline(text: string): string {
  if (ALWAYS_PLAIN.test(text)) return text;
  if (NEEDS_ESCAPE.test(text) || OTHER_TYPE.test(text)) return escapeControls(JSON.stringify(text));
  return SYNTAX.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}

/** YAML 1.1 takes `1e+21` for text unless it has a dot. */
export function yamlNumber(number: number): string {
  return String(number).replace(/^(-?\d+)e/, '$1.0e');
}

/** Escapes what JSON allows raw, but a terminal would obey or a YAML parser would refuse. */
export function escapeControls(json: string): string {
  return json.replace(LEFT_RAW_BY_JSON, unicodeEscape);
}

function render(text: string, indent: string): string {
  return fitsBlock(text) ? literalBlock(text, indent) : yamlInline(text);
}

/** Parsers disagree about lines of only spaces before the first text and after the last. */
function fitsBlock(text: string): boolean {
  if (!text.includes('\n') || NEEDS_ESCAPE.test(text.replace(/[\n\t]/g, ''))) return false;
  const lines = text.split('\n').filter((line) => line !== '');
  return [lines[0], lines.at(-1)].every((line) => line?.trim());
}

function literalBlock(text: string, indent: string): string {
  const indentation = /^\s/.test(text) ? '2' : '';
  const chomping = text.endsWith('\n\n') ? '+' : text.endsWith('\n') ? '' : '-';
  const lines = (chomping === '-' ? text : text.slice(0, -1)).split('\n');
  return [`|${indentation}${chomping}`, ...lines.map((line) => line && `${indent}  ${line}`)].join('\n');
}
