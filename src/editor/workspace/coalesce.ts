/**
 * Makes a function that never runs `work` twice at once, and merges the calls that arrive meanwhile into one
 * more run. Each call resolves after a run that began after it, so a caller never sees stale data.
 */
export function coalesce(work: () => Promise<void>, onError: (error: unknown) => void): () => Promise<void> {
  let latestCall = Promise.resolve();
  let isQueued = false;
  return () => {
    if (isQueued) return latestCall;
    isQueued = true;
    latestCall = latestCall
      .then(() => {
        isQueued = false;
        return work();
      })
      .catch(onError);
    return latestCall;
  };
}
