// What is asked again and again, and does not change.
import type { PathList } from '../../model/ports/git.ts';
import { memoize } from '../../support/memoize.ts';

export function createFacts() {
  return {
    trees: memoize<string>({ size: 20 }),
    /** Few, as a large repository's takes megabytes. */
    files: memoize<PathList>({ size: 2 }),
    identity: memoize<{ name: string; email: string }>({ size: 1 }),
  };
}

export type Facts = ReturnType<typeof createFacts>;
