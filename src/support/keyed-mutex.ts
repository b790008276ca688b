/** Returns a function that runs asynchronous tasks with the same key one after another, within this process. */
export function keyedMutex() {
  const lastOf = new Map<string, Promise<unknown>>();
  return <T>(key: string, work: () => Promise<T>): Promise<T> => {
    const turn = (lastOf.get(key) ?? Promise.resolve()).then(work, work).finally(() => {
      if (lastOf.get(key) === turn) lastOf.delete(key);
    });
    lastOf.set(key, turn);
    return turn;
  };
}

/** Returns a function that runs all its tasks one after another. */
export function oneAtATime() {
  const inTurn = keyedMutex();
  return <T>(work: () => Promise<T>) => inTurn('', work);
}
