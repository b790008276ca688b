// Caches the results of functions.
import { failed, type Result } from '../model/failure.ts';

/** Callers with the same key share a pending result, and reuse a success for `ttlMs`. It keeps `size` keys. */
export function memoize<T>({ size = Infinity, ttlMs = Infinity } = {}) {
  const known = new Map<string, { result: Promise<Result<T>>; untilMs: number }>();
  return async (key: string, compute: () => Promise<Result<T>>): Promise<Result<T>> => {
    const kept = known.get(key);
    if (kept && Date.now() < kept.untilMs) return kept.result;
    const entry = { result: compute(), untilMs: Infinity };
    known.set(key, entry);
    for (const old of [...known.keys()].slice(0, -size)) known.delete(old);
    const result = await entry.result;
    entry.untilMs = failed(result) ? 0 : Date.now() + ttlMs;
    return result;
  };
}

/** Makes the value on first use, and keeps it. */
export function once<T>(make: () => T): () => T {
  let kept: { value: T } | undefined;
  return () => (kept ??= { value: make() }).value;
}
