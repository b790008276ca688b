// Lays the files of parts that were built aside over the ticket's worktree. Safe to repeat after a crash.
import { failed, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/git.ts';
import { findClashes } from '../../playbooks/parts.ts';
import type { EffectContext } from '../context.ts';
import { readyWorktree } from '../worktree/acquire.ts';
import { releaseParts, sideOf } from './side-worktrees.ts';

export async function pathsChanged(
  repository: Repository,
  from: string,
  to: string,
): Promise<Result<string[]>> {
  const changed = await repository.changedFiles(from, to);
  return failed(changed)
    ? changed
    : changed.flatMap(({ path, previousPath }) => (previousPath ? [previousPath, path] : path));
}

/** Gives the parts that could not be joined, and the files in which they clash. The rest stay uncommitted. */
export async function joinFiles(
  context: EffectContext,
  ids: readonly string[],
  { rebuilds }: { rebuilds: boolean },
): Promise<Result<{ parts: string[]; files: string[] }>> {
  const { repository } = context.services;
  const worktree = await readyWorktree(context);
  if (failed(worktree)) return worktree;
  const now = await worktree.freeze();
  if (failed(now)) return now;

  const built = [];
  for (const id of ids) {
    const { start, commit } = (await sideOf(context, id)) ?? {};
    if (start === undefined || commit === undefined) continue;
    const [files, moved, differing] = await Promise.all([
      pathsChanged(repository, start, commit),
      pathsChanged(repository, start, now.commit),
      pathsChanged(repository, commit, now.commit),
    ]);
    if (failed(files)) return files;
    if (failed(moved)) return moved;
    if (failed(differing)) return differing;
    // What someone else has changed meanwhile. A file that is as the part left it was joined before a crash.
    built.push({ id, commit, files, taken: moved.filter((file) => differing.includes(file)) });
  }
  const { fitting, files } = findClashes(built);
  const edits = fitting.flatMap((part) => part.files.map((path) => ({ path, from: part.commit })));
  const tree = await repository.compose(now.commit, edits);
  const parts = ids.filter((id) => !fitting.some((part) => part.id === id));
  const unjoined = failed(tree)
    ? tree
    : tree === undefined
      ? undefined
      : await worktree.restore({ head: now.head, tree });
  // A part that is built again has no more use for its first try.
  const spent = rebuilds ? ids : fitting.map(({ id }) => id);
  return unjoined ?? (await releaseParts(context, spent)) ?? { parts, files };
}
