/** GitHub's times are whole seconds. This clock follows the machine's, but gives each event its own second. */
export function createClock() {
  let aheadMs = 0;
  let lastMs = 0;
  let isFrozen = false;
  const wholeMs = () => Math.floor((Date.now() + aheadMs) / 1000) * 1000;
  const text = (ms) => new Date(ms).toISOString().replace('.000', '');
  const watchers = [];
  const catchUp = () => watchers.forEach((callback) => callback());

  function tick() {
    catchUp();
    if (!isFrozen) lastMs = Math.max(lastMs + 1000, wholeMs() + 1000);
    return text(lastMs);
  }

  return {
    /** Returns the time for a new event. */
    tick,
    now: () => text(Math.max(lastMs, wholeMs())),
    /** Registers a callback that runs before the time advances, so that it can record earlier pushes first. */
    watch: (callback) => void watchers.push(callback),
    advance(ms) {
      catchUp();
      aheadMs += ms;
      lastMs += Math.floor(ms / 1000) * 1000;
    },
    /** Everything that `work` does happens in the same second. */
    async inOneSecond(work) {
      tick();
      isFrozen = true;
      try {
        return await work();
      } finally {
        catchUp();
        isFrozen = false;
      }
    },
  };
}
