import type { Sink, Write } from '../support/sink.js';
import { hintFinder } from './hints.js';
import { LineScanner } from './lines.js';
import { mask, mergeSpans, type OnSecret } from './secret.js';

const NEWLINE = 0x0a;
/** A longer line is handled in parts, each with this much of the next in view. No secret that we know is longer. */
const LONGEST_LINE = 2 ** 20;
const LOOKAHEAD = 2 ** 16;
/** A value's name can be this far before it. */
const NAME_REACH = 1024;

/** Replaces the secrets in a text. Every line stays where it is. */
export function redactText(text: string, onSecret: OnSecret): string {
  const bytes = Buffer.from(text);
  if (bytes.length > 2 * LONGEST_LINE) return redactInParts(bytes, onSecret).toString();
  const redacted = redactLines(bytes, new LineScanner({ mayBeCut: false }), onSecret);
  return redacted === bytes ? text : redacted.toString();
}

/** On a value of many megabytes, the patterns run out of stack. */
function redactInParts(bytes: Buffer, onSecret: OnSecret): Buffer {
  const parts: Uint8Array[] = [];
  const sink = redactInto((part) => void parts.push(part), onSecret);
  for (let start = 0; start < bytes.length; start += LOOKAHEAD) sink.write(bytes.subarray(start, start + LOOKAHEAD));
  sink.end();
  return Buffer.concat(parts);
}

/** `redactText` for bytes as they arrive, in any encoding that extends ASCII. All other bytes stay as they are. */
export function redactInto(write: Write, onSecret: OnSecret, rewrite?: (text: string) => string): Sink {
  const scanner = new LineScanner({ mayBeCut: true });
  const emit = (bytes: Buffer): void =>
    write(rewrite ? Buffer.from(rewrite(bytes.toString('latin1')), 'latin1') : bytes);
  /** The start of a line whose end has not come. */
  let held = '';
  let isInsideValue = false;
  const emitHeld = (): void => {
    emit(redactLines(Buffer.from(held, 'latin1'), scanner, onSecret));
    held = '';
  };
  const cutLongLine = (): void => {
    const spans = mergeSpans(scanner.scan(held));
    // Between words if there are any, so that no name is cut in two.
    const wanted = held.length - LOOKAHEAD;
    let cut = wanted + Math.max(held.slice(wanted, wanted + NAME_REACH).search(/[\s,"]/), 0);
    for (const { start, end } of spans) if (start < cut + NAME_REACH) cut = Math.max(cut, end);
    emit(
      Buffer.from(
        mask(
          held.slice(0, cut),
          spans.filter(({ start }) => start < cut),
          onSecret,
        ),
        'latin1',
      ),
    );
    isInsideValue = cut === held.length;
    held = held.slice(cut);
  };
  const hold = (bytes: Buffer): void => {
    held += isInsideValue ? bytes.toString('latin1').replace(/^[^\s"]+/, '') : bytes.toString('latin1');
    isInsideValue &&= held === '';
  };
  return {
    write(chunk) {
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      const [first, whole] = [bytes.indexOf(NEWLINE) + 1, bytes.lastIndexOf(NEWLINE) + 1];
      if (whole > 0) {
        hold(bytes.subarray(0, first));
        emitHeld();
        emit(redactLines(bytes.subarray(first, whole), scanner, onSecret));
      }
      hold(bytes.subarray(whole));
      if (held.length > LONGEST_LINE) cutLongLine();
    },
    end: emitHeld,
  };
}

/** Only the lines that hold a hint, or follow a secret, are decoded. With no secret, this gives the very same bytes. */
function redactLines(bytes: Buffer, scanner: LineScanner, onSecret: OnSecret): Buffer {
  const pieces: Buffer[] = [];
  const nextHint = hintFinder(bytes);
  let copied = 0;
  for (let start = 0; start < bytes.length;) {
    if (!scanner.isFollowing) {
      const hint = nextHint(start);
      if (hint < 0) break;
      start = Math.max(bytes.lastIndexOf(NEWLINE, hint) + 1, start);
    }
    const end = (bytes.indexOf(NEWLINE, start) + 1 || bytes.length + 1) - 1;
    const line = bytes.toString('latin1', start, end);
    const spans = scanner.scan(line);
    if (spans.length > 0) {
      pieces.push(bytes.subarray(copied, start), Buffer.from(mask(line, spans, onSecret), 'latin1'));
      copied = end;
    }
    start = end + 1;
  }
  return pieces.length > 0 ? Buffer.concat([...pieces, bytes.subarray(copied)]) : bytes;
}
