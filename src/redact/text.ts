import { asBuffer, type Sink, type Write } from '../support/sink.js';
import { hintFinder } from './hints.js';
import type { KnownSecrets } from './known-secrets.js';
import { LineScanner } from './lines.js';
import { mask, mergeSpans, type OnSecret } from './secret.js';

const NEWLINE = 0x0a;
/** A longer line is handled in parts, each with this much of the next in view. No secret that we know is longer. */
const MAX_LINE_BYTES = 2 ** 20;
const LOOKAHEAD = 2 ** 16;
/** A value's name can be this far before it. */
const MAX_NAME_DISTANCE = 1024;

export interface RedactOptions {
  known?: KnownSecrets | undefined;
  /** Applied to the text after its secrets are masked. */
  rewrite?: ((bytes: Buffer) => Buffer) | undefined;
}

/** Replaces the secrets in a text. Every line stays where it is. */
export function redactText(text: string, onSecret: OnSecret, known?: KnownSecrets): string {
  const bytes = Buffer.from(text);
  if (bytes.length > 2 * MAX_LINE_BYTES) return redactInParts(bytes, onSecret, known).toString();
  const redacted = redactLines(bytes, new LineScanner({ mayBeCut: false, known }), onSecret);
  return redacted === bytes ? text : redacted.toString();
}

/** On a value of many megabytes, the patterns run out of stack. */
function redactInParts(bytes: Buffer, onSecret: OnSecret, known: KnownSecrets | undefined): Buffer {
  const parts: Uint8Array[] = [];
  const sink = redactInto((part) => void parts.push(part), onSecret, { known });
  for (let start = 0; start < bytes.length; start += LOOKAHEAD) sink.write(bytes.subarray(start, start + LOOKAHEAD));
  sink.end();
  return Buffer.concat(parts);
}

/** `redactText` for bytes as they arrive, in any encoding that extends ASCII. All other bytes stay as they are. */
export function redactInto(write: Write, onSecret: OnSecret, { known, rewrite }: RedactOptions = {}): Sink {
  const scanner = new LineScanner({ mayBeCut: true, known });
  const emit = (bytes: Buffer): void => write(rewrite?.(bytes) ?? bytes);
  /** The start of a line whose end has not come. */
  let pending = '';
  let isInsideValue = false;
  const flush = (): void => {
    emit(redactLines(Buffer.from(pending, 'latin1'), scanner, onSecret));
    pending = '';
  };
  const cutLongLine = (): void => {
    const spans = mergeSpans(scanner.scan(pending));
    // Between words if there are any, so that no name is cut in two.
    const wanted = pending.length - LOOKAHEAD;
    let cut = wanted + Math.max(pending.slice(wanted, wanted + MAX_NAME_DISTANCE).search(/[\s,"]/), 0);
    for (const { start, end } of spans) if (start < cut + MAX_NAME_DISTANCE) cut = Math.max(cut, end);
    emit(
      Buffer.from(
        mask(
          pending.slice(0, cut),
          spans.filter(({ start }) => start < cut),
          onSecret,
        ),
        'latin1',
      ),
    );
    isInsideValue = cut === pending.length;
    pending = pending.slice(cut);
  };
  const append = (bytes: Buffer): void => {
    pending += isInsideValue ? bytes.toString('latin1').replace(/^[^\s"]+/, '') : bytes.toString('latin1');
    isInsideValue &&= pending === '';
  };
  return {
    write(chunk) {
      const bytes = asBuffer(chunk);
      const [first, whole] = [bytes.indexOf(NEWLINE) + 1, bytes.lastIndexOf(NEWLINE) + 1];
      if (whole > 0) {
        append(bytes.subarray(0, first));
        flush();
        emit(redactLines(bytes.subarray(first, whole), scanner, onSecret));
      }
      append(bytes.subarray(whole));
      if (pending.length > MAX_LINE_BYTES) cutLongLine();
    },
    end: flush,
  };
}

/** Only lines that have a hint or are in a block are decoded. With no secret, this returns the same buffer. */
function redactLines(bytes: Buffer, scanner: LineScanner, onSecret: OnSecret): Buffer {
  const pieces: Buffer[] = [];
  const nextHint = hintFinder(bytes, scanner.known);
  let copied = 0;
  for (let start = 0; start < bytes.length;) {
    if (!scanner.isInBlock) {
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
