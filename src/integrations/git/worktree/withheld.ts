import { basename, dirname, posix } from 'node:path';
import { gitPath, isAtOrBelow } from '../paths.ts';
import { readExtras } from '../pool/extras.ts';
import type { Site } from '../pool/site.ts';
import { readByproducts } from './byproducts.ts';
import { isLinkedWorktree } from './nested.ts';

/**
 * Whether a change stays out of commits. `change` is git's letter for it: `A`, `M`, `D` and so on.
 * A path that ends in a slash is a repository inside the worktree.
 */
export type Withheld = (path: string, change: string) => boolean;

/** Goes by name and not by ignore rules, since an agent can change those. */
export async function readWithheld(site: Site): Promise<Withheld> {
  const { root, options } = site.context;
  const extras = await readExtras(site);
  // The path itself may be a link, which must not be followed.
  const paths = await Promise.all(
    options.neverCommit.map(async (file) => {
      const folder = await gitPath(root, dirname(file));
      return folder === undefined ? undefined : posix.join(folder, basename(file));
    }),
  );
  const never = new Set(paths.filter((path) => path !== undefined));
  const copied = new Set(extras.copied);
  const isByproduct = await readByproducts(site, extras);
  return (path, change) =>
    isAtOrBelow(never, path) ||
    (change !== 'D' && copied.has(path)) ||
    isByproduct(path, change) ||
    (path.endsWith('/') && isLinkedWorktree(site, path));
}
