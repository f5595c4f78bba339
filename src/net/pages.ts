import { RequestFailure } from './request-failure.js';

/** Far above any real list, so it only stops a server that invents tokens without end. */
const MOST_PAGES = 10_000;

/** Returns a check, for each page token of one list, that the list is still heading for an end. */
export function pageTokenGuard(): (token: string) => void {
  const seen = new Set<string>();
  return (token) => {
    if (seen.has(token)) throw new RequestFailure('the server repeated a page token', { transient: false });
    if (seen.add(token).size > MOST_PAGES) {
      throw new RequestFailure(`the list did not end after ${MOST_PAGES} pages`, { transient: false });
    }
  };
}
