import type { Worktree, Worktrees } from '../../../model/ports/worktrees.ts';
import { createWatches } from '../config-guard/watches.ts';
import type { Context } from '../context.ts';
import { guarded } from '../failures.ts';
import { unpinFilters } from '../worktree/filters.ts';
import { trusted } from '../worktree/trusted.ts';
import { createWorktree } from '../worktree/worktree.ts';
import { acquire } from './acquire.ts';
import { combine } from './combine.ts';
import { memberOf, readMembers } from './leases.ts';
import { release } from './release.ts';
import { hasFiles, siteOf } from './site.ts';

export function createWorktrees(context: Context): Worktrees {
  return {
    acquire(request) {
      context.hasLentWorktree = true;
      return guarded(acquire(context, request));
    },
    held: (holder) => held(context, holder),
    release: (pool, holder) => guarded(release(context, pool, holder)),
    trusted: () => guarded(trusted({ context, git: context.git, root: context.root })),
    watches: createWatches(context),
    unpinFilters: (holder, isOver) => guarded(unpinFilters(context, holder, isOver)),
    combine: (request) => guarded(combine(context, request)),
  };
}

/** One that is half made or deleted is not given out: its missing files would pass for someone's work. */
async function held(context: Context, holder: string): Promise<Worktree | undefined> {
  const member = memberOf(await readMembers(context), 'work', holder);
  if (!member?.lease?.isReady) return undefined;
  const site = siteOf(context, member);
  return (await hasFiles(site)) ? createWorktree(site, member.lease) : undefined;
}
