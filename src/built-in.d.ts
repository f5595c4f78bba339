// What scripts/bundling.js writes into the commands, which must work with no other file beside them.
// The library is not bundled, and has none of these.

declare const BUILT_VERSION: string;

/** The text of thread-main.ts, with all that it imports. */
declare const BUILT_THREAD: string | undefined;
