// Settings that people write: kubeconfigs, cluster specs, config files.
import {
  Composer,
  CST,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  type Document,
  type YAMLMap,
} from 'yaml';
import { MAX_DEPTH, MAX_ALIAS_VALUES, nestingProblem, TOO_DEEP, TOO_MANY_ALIAS_VALUES } from './nesting.js';

/** A kubeconfig has about 200 for each cluster. Parsing cannot be interrupted, and this many take a few seconds. */
const MOST_TOKENS = 2_000_000;

/** The library's search for repeated keys takes quadratic time, and so does the one in its `!!omap`. */
const OPTIONS = {
  schema: 'core',
  merge: true,
  uniqueKeys: false,
  resolveKnownTags: false,
  logLevel: 'silent',
} as const;

/** Gets the problem and its place but none of the text, which may hold secrets. */
export type Invalid = (problem: string) => Error;

interface Refusals {
  invalid: Invalid;
  notYaml: (kind: string, offset: number | undefined) => Error;
}

/** The data of the first YAML (or JSON) document in the text that holds any, and `undefined` if none does. */
export function parseYaml(text: string, invalid: Invalid, { lastKeyWins = false } = {}): unknown {
  const lines = new LineCounter();
  const notYaml = (kind: string, offset = 0): Error =>
    invalid(`it is not valid YAML (${kind} at line ${lines.linePos(offset).line})`);
  // YAML counts a lone CR as a line break, and the parser does not.
  const tokens = tokensOf(text.replace(/\r(?!\n)/g, '\n'), lines, { invalid, notYaml });
  for (const document of new Composer(OPTIONS).compose(tokens)) {
    const [error] = document.errors;
    if (error) throw notYaml(error.code.toLowerCase().replaceAll('_', ' '), error.pos[0]);
    resolveInPlace(document, lastKeyWins, { invalid, notYaml });
    let data: unknown;
    try {
      data = document.toJS();
    } catch (cause) {
      throw invalid(cause instanceof RangeError ? TOO_DEEP : 'what follows a merge key (<<) is not a mapping');
    }
    const problem = nestingProblem(data);
    if (problem) throw invalid(problem);
    if (data !== null) return data;
  }
  return undefined;
}

function* tokensOf(text: string, lines: LineCounter, { invalid, notYaml }: Refusals): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let lexemes = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++lexemes > MOST_TOKENS) throw invalid(`it has more than the limit of ${MOST_TOKENS} YAML tokens`);
    // The stack also holds the document, and the scalar that is being read.
    if (parser.stack.length > MAX_DEPTH + 2) throw invalid(TOO_DEEP);
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error') throw notYaml('unexpected token', token.offset);
      yield token;
    }
  }
  yield* parser.end();
}

/**
 * Puts each alias's node in its place, and checks the keys, in one pass. The library would search the document for
 * each alias, and cannot bound what merges cost.
 */
function resolveInPlace(document: Document, lastKeyWins: boolean, { invalid, notYaml }: Refusals): void {
  const anchors = new Map<string, { node: unknown; size: number }>();
  let [written, byAliases] = [0, 0];
  const resolve = (node: unknown): unknown => {
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) throw notYaml('an alias with no anchor before it', node.range?.[0]);
      if ((byAliases += anchor.size) > MAX_ALIAS_VALUES) throw invalid(TOO_MANY_ALIAS_VALUES);
      return anchor.node;
    }
    if (isPair(node)) {
      const key = resolve(node.key);
      // Go refuses these too. The library would turn each into text.
      if (isCollection(key)) throw notYaml('a list or a mapping as a key', key.range?.[0]);
      return Object.assign(node, { key, value: resolve(node.value) });
    }
    const before = written++ + byAliases;
    if (isCollection(node)) node.items = node.items.map(resolve);
    const repeated = isMap(node) && !lastKeyWins ? findRepeatedKey(node) : undefined;
    if (repeated !== undefined) throw notYaml('duplicate key', repeated);
    if (isNode(node) && node.anchor) anchors.set(node.anchor, { node, size: written + byAliases - before });
    return node;
  };
  resolve(document.contents);
}

/** Its offset in the text. */
function findRepeatedKey({ items }: YAMLMap): number | undefined {
  const seen = new Set<unknown>();
  for (const { key } of items) if (isScalar(key) && seen.size === seen.add(key.value).size) return key.range?.[0];
  return undefined;
}
