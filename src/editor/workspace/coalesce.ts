/**
 * Makes a function that never runs `work` twice at once, and merges the calls that arrive during a run into one
 * more run. Each call resolves after a run that began after it, so a caller never sees stale data.
 */
export function coalesce(work: () => Promise<void>, onError: (error: unknown) => void): () => Promise<void> {
  let last = Promise.resolve();
  let isQueued = false;
  return () => {
    if (isQueued) return last;
    isQueued = true;
    last = last
      .then(() => {
        isQueued = false;
        return work();
      })
      .catch(onError);
    return last;
  };
}
