// Finds the secrets in a text's lines, one line after another.
import { base64Block, blockDetector, type BlockReader } from './blocks.js';
import { COLOUR_CODE, unescaped, withoutColours } from './decoded-line.js';
import type { KnownSecrets } from './known-secrets.js';
import { findNamedValues } from './named-values.js';
import { findInlineObjectData } from './secret-data.js';
import type { Span } from './secret.js';
import { findShapes } from './shapes.js';

/** Within a block all is masked already, and a block inside each of its lines would make time quadratic. */
const MAX_OPEN_BLOCKS = 3;

export class LineScanner {
  readonly known: KnownSecrets | undefined;
  readonly #blockAfter = blockDetector();
  #openBlocks: BlockReader[];

  /** `mayBeCut` is for a log, which can begin in the middle of a key, after the line that says what it is. */
  constructor({ mayBeCut, known }: { mayBeCut: boolean; known?: KnownSecrets | undefined }) {
    this.known = known;
    this.#openBlocks = mayBeCut ? [base64Block()] : [];
  }

  /** Whether the next line must be scanned even if it has no hint. */
  get isInBlock(): boolean {
    return this.#openBlocks.length > 0;
  }

  /** `line` has one character for each byte. */
  scan(line: string): Span[] {
    const plain = withoutColours(line);
    if (!plain) return this.#scanPlain(line);
    // A colour code may also be all that separates a token from the word before it.
    const spaced = line.replace(COLOUR_CODE, (code) => '\n'.repeat(code.length));
    return [...this.#scanPlain(plain.text).map(plain.toOriginal), ...findShapes(spaced)];
  }

  #scanPlain(line: string): Span[] {
    const spans = [this.#findWithin(line)];
    const decoded = unescaped(line);
    if (decoded) spans.push(this.#findWithin(decoded.text).map(decoded.toOriginal));
    this.#openBlocks = this.#openBlocks.filter((read) => {
      const found = read(line);
      return found && spans.push(found);
    });
    const block = this.#openBlocks.length < MAX_OPEN_BLOCKS && this.#blockAfter(line);
    if (block) this.#openBlocks.push(block);
    return spans.flat();
  }

  #findWithin(line: string): Span[] {
    const known = this.known?.find(Buffer.from(line, 'latin1')) ?? [];
    return [findShapes(line), findNamedValues(line), findInlineObjectData(line), known].flat();
  }
}
