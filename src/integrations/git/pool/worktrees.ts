// Implements the `Worktrees` port. leases.ts explains how worktrees are reused.
import { failed } from '../../../model/failure.ts';
import type { Worktree, Worktrees } from '../../../model/ports/worktrees.ts';
import { digestGitConfig, digestsOf } from '../config-guard/digests.ts';
import { readConfig } from '../config-guard/settings.ts';
import { beginWatch, createWatches } from '../config-guard/watches.ts';
import type { GitContext } from '../context.ts';
import { catchDiskErrors } from '../failures.ts';
import { unpinFilters } from '../worktree/filters.ts';
import { createWorktree } from '../worktree/worktree.ts';
import { acquire } from './acquire.ts';
import { combine } from './combine.ts';
import { findRecord, readPoolRecords } from './leases.ts';
import { hasFiles } from './pool-worktree.ts';
import { release } from './release.ts';

export function createWorktrees(context: GitContext): Worktrees {
  const checkout = { context, git: context.git, root: context.root };
  return {
    acquire(request) {
      context.hasAcquiredWorktree = true;
      return catchDiskErrors(acquire(context, request));
    },
    findHeld: (holder) => findHeld(context, holder),
    release: (pool, holder) => catchDiskErrors(release(context, pool, holder)),
    gitConfigDigests: () => catchDiskErrors(digestGitConfig(checkout)),
    async guardGitConfig(id) {
      const config = await readConfig(context.git);
      if (failed(config)) return config;
      const problem = await catchDiskErrors(beginWatch(context, id, config.settings, undefined));
      return problem ?? catchDiskErrors(digestsOf(checkout, config, config));
    },
    gitConfigGuard: createWatches(context),
    unpinFilters: (holder, isOver) => catchDiskErrors(unpinFilters(context, holder, isOver)),
    combine: (request) => catchDiskErrors(combine(context, request)),
  };
}

/** A half-made or deleted worktree is not returned, because its missing files would look like someone's deletions. */
async function findHeld(context: GitContext, holder: string): Promise<Worktree | undefined> {
  const record = findRecord(await readPoolRecords(context), 'work', holder);
  if (!record?.lease?.isReady || !(await hasFiles(record))) return undefined;
  return createWorktree(record, record.lease);
}
