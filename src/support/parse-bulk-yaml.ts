// Dumps and lists of objects, which programs write and which can be huge. js-yaml reads them in far less time
// and memory than the `yaml` package takes.
import yaml from 'js-yaml';
import { dig, digText } from './collections.js';
import { MAX_DEPTH, MAX_ALIAS_VALUES, nestingProblem, TOO_DEEP, TOO_MANY_ALIAS_VALUES } from './nesting.js';
import type { Invalid } from './parse-yaml.js';

const { merge } = dig(yaml, 'types') as { merge: yaml.Type };
const OPTIONS = {
  schema: yaml.CORE_SCHEMA.extend({ implicit: [merge] }),
  // The parser's depth runs a little ahead of the data's.
  maxDepth: MAX_DEPTH + 8,
  maxTotalMergeKeys: MAX_ALIAS_VALUES,
};

/** As `parseYaml`. */
export function parseBulkYaml(text: string, invalid: Invalid): unknown {
  return parseBulkYamlDocuments(text, invalid)[0];
}

/** Every document that holds any data. */
export function parseBulkYamlDocuments(text: string, invalid: Invalid): unknown[] {
  let documents: unknown[];
  try {
    documents = yaml.loadAll(text, null, OPTIONS);
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    // What follows one of these marks is quoted from the text.
    const kind = (digText(error, 'reason') ?? '').replace(/ *["!:].*/s, '');
    if (kind.includes('maxDepth')) throw invalid(TOO_DEEP);
    if (kind.includes('maxTotalMergeKeys')) throw invalid(TOO_MANY_ALIAS_VALUES);
    const { line, column, position } = error.mark;
    // The parser places the end of a text on a line of its own, which the file does not have.
    const isAfterLastLine = column === 0 && position >= text.length;
    throw invalid(`it is not valid YAML (${kind} at line ${isAfterLastLine ? line : line + 1})`);
  }
  const filled = documents.filter((document) => document !== null);
  // The limit is shared, since many small documents could otherwise each stand for as much.
  const maxValues = text.length + MAX_ALIAS_VALUES;
  const problem = nestingProblem(filled.length > 1 ? filled : filled[0], maxValues);
  if (problem) throw invalid(problem);
  return filled;
}
