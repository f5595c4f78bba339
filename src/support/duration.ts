const UNIT_MS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1e3,
  m: 6e4,
  h: 3.6e6,
  d: 8.64e7,
};
// The two micro signs are escaped, since one wide character would double the size of the bundled script in memory.
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|[u\u00b5\u03bc]s|ms|s|m|h|d)/g;

/** Milliseconds for a Go duration such as `1h30m`, in which days count too, or `undefined` if the text is not one. */
export function parseDuration(text: string): number | undefined {
  const terms = text.replace(/^[-+]/, '');
  if (terms === '0') return 0;
  if (terms === '' || terms.replace(TERM, '') !== '') return undefined;
  let total = 0;
  for (const [, amount, unit = ''] of terms.matchAll(TERM)) total += Number(amount) * (UNIT_MS[unit] ?? 0);
  return text.startsWith('-') ? -total : total;
}

export function formatDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)}ms` : `${Number((ms / 1000).toFixed(1))}s`;
}
