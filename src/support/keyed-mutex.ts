/** Returns a function that runs asynchronous tasks with the same key one after another, within this process. */
export function keyedMutex() {
  const lastTaskByKey = new Map<string, Promise<unknown>>();
  return <T>(key: string, work: () => Promise<T>): Promise<T> => {
    const task = (lastTaskByKey.get(key) ?? Promise.resolve()).then(work, work).finally(() => {
      if (lastTaskByKey.get(key) === task) lastTaskByKey.delete(key);
    });
    lastTaskByKey.set(key, task);
    return task;
  };
}

/** Returns a function that runs all its tasks one after another. */
export function oneAtATime() {
  const runExclusive = keyedMutex();
  return <T>(work: () => Promise<T>) => runExclusive('', work);
}
