import { LRUCache } from 'lru-cache';

type Load = () => Promise<object>;

/**
 * One promise per key: concurrent callers share a load, a slow key holds up no other, and a failure is not kept.
 * It belongs to one run, so it never serves stale data, and it never evicts, which would reject a key's waiters.
 */
export class SharedPromises {
  readonly #cache = new LRUCache<string, object, Load>({
    maxSize: Number.MAX_SAFE_INTEGER,
    sizeCalculation: () => 1,
    fetchMethod: (_key, _stale, { context: load }) => load(),
  });

  get<T extends object>(key: string, load: () => Promise<T>): Promise<T> {
    return this.#cache.forceFetch(key, { context: load }) as Promise<T>;
  }
}
