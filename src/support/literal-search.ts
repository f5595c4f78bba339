// Finds hundreds of literals in one pass, at a cost that does not grow with their number.
//
// The text is read as 32-bit words. Any 11 bytes of it hold two whole words in a row, at one of four shifts, so a
// filter holds the hashes of those four pairs for each literal. Of a literal under 11 bytes it holds single words.

const WORD = 4;
const KEY_BYTES = 3 * WORD - 1;
/** A filter of 128 KB stays in the processor's cache. It is indexed by the top bits of a hash. */
const FILTER_SHIFT = 15;

interface Entry<T> {
  folded: Uint8Array;
  /** Where in the literal the hashed bytes begin. */
  shift: number;
  value: T;
}

type OnHit<T> = (start: number, end: number, value: T) => void;

export class LiteralSearch<T> {
  /** Each byte is a set of eight, chosen from by three more bits of the hash. */
  readonly #filter = new Uint8Array(2 ** (32 - FILTER_SHIFT));
  readonly #entries = new Map<number, Entry<T>[]>();
  #passed = new Int32Array();

  constructor(literals: Iterable<[literal: string, value: T]>) {
    for (const [literal, value] of literals) {
      if (literal.length < 2 * WORD - 1) throw new Error(`The literal "${literal}" is too short.`);
      const folded = Uint8Array.from(Buffer.from(literal), fold);
      const start = keyStart(literal);
      for (let shift = start; shift < start + WORD; shift++) {
        const [word = 0, next = 0] = wordsOf(folded.slice(shift, shift + 2 * WORD));
        const hash = hashOf(word, next);
        this.#filter[hash >>> FILTER_SHIFT] = (this.#filter[hash >>> FILTER_SHIFT] ?? 0) | bitOf(hash);
        this.#entries.set(hash, [...(this.#entries.get(hash) ?? []), { folded, shift, value }]);
      }
    }
  }

  /** Hits come in the order of their lines. `bytes` must start on a word of their buffer. */
  search(bytes: Uint8Array, onHit: OnHit<T>): void {
    const words = wordsOf(bytes);
    if (this.#passed.length < words.length) this.#passed = new Int32Array(words.length);
    const count = applyFilter(words, this.#filter, this.#passed);
    for (let each = 0; each < count; each++) {
      const index = this.#passed[each] ?? 0;
      const word = fold(words[index] ?? 0);
      const single = hashOf(word, 0);
      const pair = hashOf(word, fold(words[index + 1] ?? 0));
      this.#verify(bytes, index * WORD, single, onHit);
      if (pair !== single) this.#verify(bytes, index * WORD, pair, onHit);
    }
  }

  #verify(bytes: Uint8Array, at: number, hash: number, onHit: OnHit<T>): void {
    if (((this.#filter[hash >>> FILTER_SHIFT] ?? 0) & bitOf(hash)) === 0) return;
    const entries = this.#entries.get(hash);
    if (!entries) return;
    for (const { folded, shift, value } of entries) {
      const start = at - shift;
      if (start < 0 || start + folded.length > bytes.length) continue;
      let same = 0;
      while (same < folded.length && ((bytes[start + same] ?? 0) | 0x20) === folded[same]) same++;
      if (same === folded.length) onHit(start, start + same, value);
    }
  }
}

/** Lists the words that may be in a literal. Nearly all of a scan's time goes here, so the loop does nothing else. */
function applyFilter(words: Int32Array, filter: Uint8Array, passed: Int32Array): number {
  const last = words.length - 1;
  let count = 0;
  for (let index = 0, word = fold(words[0] ?? 0); index < last; index++) {
    const next = fold(words[index + 1] ?? 0);
    const bits = (filter[hashOf(word, 0) >>> FILTER_SHIFT] ?? 0) | (filter[hashOf(word, next) >>> FILTER_SHIFT] ?? 0);
    if (bits !== 0) passed[count++] = index;
    word = next;
  }
  if (last >= 0) passed[count++] = last;
  return count;
}

function wordsOf(bytes: Uint8Array): Int32Array {
  return new Int32Array(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / WORD));
}

/** Makes the capitals in a word small. It also merges a few pairs of signs, which no rule depends on. */
const fold = (word: number): number => word | 0x20202020;
const hashOf = (word: number, next: number): number => (Math.imul(word, 0x2c1b3c6d) + Math.imul(next, 0x297a2d39)) | 0;
const bitOf = (hash: number): number => 1 << ((hash >>> (FILTER_SHIFT - 3)) & 7);

/** One word of English, such as "container", is on every other line. The part that spans the most words is far rarer. */
function keyStart(literal: string): number {
  const breaks = (start: number): number =>
    literal.slice(start + WORD - 1, start + 2 * WORD).replace(/[a-z]/gi, '').length;
  const starts = Array.from({ length: Math.max(literal.length - KEY_BYTES, 0) + 1 }, (_, start) => start);
  return starts.reduce((best, start) => (breaks(start) > breaks(best) ? start : best));
}
