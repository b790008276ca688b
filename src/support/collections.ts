// Helpers for lists.
import { setImmediate as nextTurn } from 'node:timers/promises';

const sliceLength = 250;

/** Maps a long list without holding up the editor's other extensions, which share the thread. */
export async function mapInSlices<T, R>(items: readonly T[], transform: (item: T) => R): Promise<R[]> {
  const results: R[] = [];
  for (let start = 0; start < items.length; start += sliceLength) {
    if (start > 0) await nextTurn();
    results.push(...items.slice(start, start + sliceLength).map((item) => transform(item)));
  }
  return results;
}

/** Like `Promise.all` over `map`, with at most `concurrency` calls running at a time. */
export async function mapConcurrently<T, R>(
  concurrency: number,
  items: readonly T[],
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const pending = items.entries();
  const worker = async () => {
    for (const [index, item] of pending) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: concurrency }, worker));
  return results;
}

/** Shares `room` among items of these lengths, and returns the cap for each. Short items leave more for others. */
export function fairShare(lengths: readonly number[], room: number): number {
  let roomLeft = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(roomLeft / (lengths.length - index));
    if (length > share) return share;
    roomLeft -= length;
  }
  return room;
}

export function groupBy<T>(items: Iterable<T>, key: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(key(item)) ?? [];
    groups.set(key(item), group);
    group.push(item);
  }
  return groups;
}
