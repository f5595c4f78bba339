import { DumpError } from '../support/errors.js';
import type { Dump, DumpFormat } from './dump.js';
import { jsonChunks } from './json-writer.js';
import { yamlChunks } from './yaml-writer.js';

/** The text of a dump, in chunks, because a large one does not fit in a string. */
export function formatDump(dump: Dump, format: DumpFormat = 'yaml'): Iterable<string> {
  checkFormat(format);
  return format === 'json' ? jsonChunks(dump, 2) : yamlChunks(dump);
}

export function checkFormat(format: string): void {
  if (format === 'yaml' || format === 'json') return;
  throw new DumpError('USAGE', `The format "${format}" is not known.`, { hint: 'Use "yaml" or "json".' });
}
