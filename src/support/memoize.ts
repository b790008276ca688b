// Caches the results of functions.
import { failed, type Result } from '../model/failure.ts';

/** Callers with the same key share a pending result, and reuse a success for `ttlMs`. It keeps `size` keys. */
export function memoize<T>({ size = Infinity, ttlMs = Infinity } = {}) {
  const cache = new Map<string, { result: Promise<Result<T>>; untilMs: number }>();
  return async (key: string, compute: () => Promise<Result<T>>): Promise<Result<T>> => {
    const cached = cache.get(key);
    if (cached && Date.now() < cached.untilMs) return cached.result;
    const entry = { result: compute(), untilMs: Infinity };
    cache.set(key, entry);
    for (const old of [...cache.keys()].slice(0, -size)) cache.delete(old);
    const result = await entry.result;
    entry.untilMs = failed(result) ? 0 : Date.now() + ttlMs;
    return result;
  };
}

/** Makes the value on first use, and keeps it. */
export function once<T>(make: () => T): () => T {
  let cached: { value: T } | undefined;
  return () => (cached ??= { value: make() }).value;
}
