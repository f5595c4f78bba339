// Tells where in a text any of many short patterns may end, with one look into a table for every two bytes.
//
// A pattern is a row of pairs of bytes. Each group of patterns has a run of bits, one for each of its pairs, and the
// table says which of those a pair of the text fits. A bit moves one place on with every pair that fits, so it reaches
// its run's end only after a whole row. That row may be a mixture of the group's patterns, so a result is only a doubt.

const BLOCK_BYTES = 8;

/** The bytes that may stand in each place. Its length is even, and it is only seen where it starts on an even place. */
export type Pattern = readonly (readonly number[])[];

export class Sieve {
  readonly #fitting = new Int32Array(2 ** 16);
  #starts = 0;
  #ends = 0;

  /** A group's patterns are of one length, and the more they are alike, the fewer the doubts. */
  constructor(groups: readonly (readonly Pattern[])[]) {
    let used = 0;
    for (const group of groups) {
      const pairs = (group[0]?.length ?? 0) / 2;
      if (used + pairs > 32) throw new Error('The patterns need more than 32 bits.');
      for (const pattern of group)
        for (let pair = 0; pair < pairs; pair++) this.#allow(pattern.slice(2 * pair), 1 << (used + pair));
      this.#starts |= 1 << used;
      this.#ends |= 1 << ((used += pairs) - 1);
    }
  }

  /** The places before which a pattern may end, in order. Those of the last few bytes, and just past them, always are. */
  doubts(bytes: Uint8Array): number[] {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const [fitting, starts, ends] = [this.#fitting, this.#starts, this.#ends];
    const rest = bytes.length - (bytes.length % BLOCK_BYTES);
    const places: number[] = [];
    // The loop's own upkeep costs as much as two steps, so it takes four.
    for (let block = 0, fourth = 0; block < rest; block += BLOCK_BYTES) {
      const low = view.getInt32(block, true);
      const high = view.getInt32(block + 4, true);
      const first = ((fourth << 1) | starts) & (fitting[low & 0xffff] ?? 0);
      const second = ((first << 1) | starts) & (fitting[low >>> 16] ?? 0);
      const third = ((second << 1) | starts) & (fitting[high & 0xffff] ?? 0);
      fourth = ((third << 1) | starts) & (fitting[high >>> 16] ?? 0);
      if (((first | second | third | fourth) & ends) === 0) continue;
      if (first & ends) places.push(block + 2);
      if (second & ends) places.push(block + 4);
      if (third & ends) places.push(block + 6);
      if (fourth & ends) places.push(block + 8);
    }
    for (let place = rest + 2; place <= bytes.length + 1; place += 2) places.push(place);
    return places;
  }

  #allow([firsts = [], seconds = []]: Pattern, bit: number): void {
    const fitting = this.#fitting;
    for (const second of seconds)
      for (const first of firsts) fitting[first | (second << 8)] = (fitting[first | (second << 8)] ?? 0) | bit;
  }
}
