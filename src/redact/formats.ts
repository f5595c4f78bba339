// Tells the files that are not text, in which a secret cannot be seen.

/** The size of a tar's header. */
export const HEAD_BYTES = 512;
/** A signature in `EMBEDDED_ARCHIVE` is no longer than this. */
const SIGNATURE_BYTES = 10;

/* eslint-disable no-control-regex -- these match bytes. */
export const TAR_HEADER = /^[^]{257}ustar[ \0]|^[^\0][^]{98}\0[0-7 ]{7}[ \0]/;
const SIGNATURES: [RegExp, string][] = [
  [/^\x1f\x8b/, 'an archive within an archive'],
  [TAR_HEADER, 'a tar archive'],
  [
    /^(?:\xfd7zXZ|\x28\xb5\x2f\xfd|BZh[1-9]|\x04\x22\x4d\x18|PK\x03\x04|7z\xbc\xaf|Rar!|\x1f\x9d|x[\x01\x9c\xda]|\]\0\0)/,
    'compressed by something other than gzip',
  ],
  [/^(?:\xff\xfe|\xfe\xff|\0{0,3}(?:[^\0]\0{1,3}){4})/, 'UTF-16 or UTF-32'],
  [/^(?:LPKSHHRH|SQLite |\x7fELF|\x89PNG|%PDF|\xff\xd8\xff|Salted__)/, 'no text'],
];
/** Terminals use the others, and a log has zeros where a machine crashed. A tenth of random bytes are one of these. */
const CONTROL_BYTE = /[\x01-\x06\x10-\x1a\x1c-\x1f]/g;
const MAX_CONTROL_SHARE = 0.03;
const EMBEDDED_ARCHIVE = /\x1f\x8b\x08[\0-\x1f]|PK\x03\x04|\xfd7zXZ\0|\x28\xb5\x2f\xfd|BZh[1-9]1AY&SY/;
/* eslint-enable no-control-regex */

/** What a file that starts with these bytes is, unless it is text. It completes "It is ...". */
export function binaryFormatOf(head: Buffer): string | undefined {
  const text = head.toString('latin1', 0, HEAD_BYTES);
  const [, format] = SIGNATURES.find(([signature]) => signature.test(text)) ?? [];
  const controls = text.match(CONTROL_BYTE)?.length ?? 0;
  return format ?? (controls > 2 && controls > text.length * MAX_CONTROL_SHARE ? 'no text' : undefined);
}

/** Returns a function to call with each chunk of a file. It says whether an archive starts there, as after `cat`. */
export function archiveDetector(): (chunk: Buffer) => boolean {
  let tail = '';
  return (chunk) => {
    // Text has no zeros, and an archive's header has, so most chunks need only their edges checked.
    const checked = chunk.toString('latin1', 0, chunk.includes(0) ? chunk.length : SIGNATURE_BYTES);
    const found = EMBEDDED_ARCHIVE.test(tail + checked);
    tail = (tail + chunk.toString('latin1', Math.max(chunk.length - HEAD_BYTES, 0))).slice(-HEAD_BYTES);
    return found;
  };
}
