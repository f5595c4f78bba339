import { sleep } from './deadline.js';

const FIRST_DELAY_MS = 250;
const MAX_DELAY_MS = 8000;

interface RetryPolicy {
  signal: AbortSignal;
  /** For how long after the first failure this error is worth another. Zero means never. */
  retryForMs: (error: unknown) => number;
  /** The wait that the server asked for, if any. */
  retryAfterMs?: (error: unknown) => number | undefined;
  onRetry?: (error: unknown, delayMs: number) => void;
}

/** Repeats `attempt` with jittered exponential backoff, and throws its last error when the time for that runs out. */
export async function retrying<T>(policy: RetryPolicy, attempt: () => Promise<T>): Promise<T> {
  let firstFailure: number | undefined;
  for (let ceilingMs = FIRST_DELAY_MS; ; ceilingMs = Math.min(ceilingMs * 2, MAX_DELAY_MS)) {
    try {
      return await attempt();
    } catch (error) {
      policy.signal.throwIfAborted();
      firstFailure ??= performance.now();
      const leftMs = policy.retryForMs(error) - (performance.now() - firstFailure);
      const askedMs = policy.retryAfterMs?.(error) ?? 0;
      if (leftMs <= askedMs) throw error;
      // The last wait is cut to what is left, so that the final attempt falls at the very end.
      const delayMs = Math.min(askedMs + (ceilingMs * (1 + Math.random())) / 2, leftMs);
      policy.onRetry?.(error, delayMs);
      await sleep(Math.ceil(delayMs), policy.signal);
    }
  }
}
