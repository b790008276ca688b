import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import { oneLine } from '../../support/text.ts';
import type { EffectContext, EffectHandler } from '../context.ts';
import { titleFor } from '../pull-request/titles.ts';
import { findChangeBase } from '../stored-artifacts.ts';
import { heldWorktree } from '../worktree/acquire.ts';
import { expectChanges, recordExpectedWorktree, setAside } from '../worktree/unexpected-changes.ts';
import { fetchBase, findRemovedCommitInRun } from './changes.ts';

/**
 * Merges or rebases the ticket's branch onto the current base. It starts from the commit in the journal, not
 * from the branch, so it is safe to repeat.
 */
export const followBase: EffectHandler<'follow-base'> = async (context, { by }) => {
  const { services, state, artifacts, scope } = context;
  const { repository, worktrees, settings } = services;
  const { work, commit = work.baseCommit } = state;
  const tip = await fetchBase(context);
  if (failed(tip)) return tip;
  if (tip === undefined) return { type: 'base-followed', by: 'merge', baseCommit: work.baseCommit };

  const base = await findChangeBase(state, artifacts, repository);
  const from = await findRemovedCommitInRun(context, { base, commit, tip });
  if (failed(from)) return from;
  // A person has rebased it already.
  if (by === 'rebase' && from === undefined)
    return { type: 'base-followed', by, baseCommit: (await repository.mergeBase(tip, commit)) ?? tip };

  const kind = from === undefined ? 'merge' : 'rebase';
  const manualAdvice = `In ${state.worktree ?? 'the worktree'}, run \`git rebase --onto ${tip} ${from ?? base}\`.`;
  if (kind === 'rebase' && work.rework?.hasOthersCommits)
    return cannotRebase(
      `The pull request has commits that tflo did not make, and tflo never rewrites other people's commits. ${manualAdvice}`,
    );
  const message = titleFor(settings.titles.commit, work, `merge ${work.base}`);
  const moved = await worktrees.combine({
    kind,
    commit,
    onto: tip,
    from,
    message,
    holder: work.marker,
    scope,
  });
  if (failed(moved)) return moved;
  if ('commit' in moved)
    return (
      (await moveWorktree(context, commit, moved.commit)) ?? {
        type: 'base-followed',
        by: kind,
        baseCommit: tip,
      }
    );
  // The base has moved again since the trial merge. The next check before the push will find the conflict.
  if (kind === 'merge') return { type: 'base-followed', by: kind, baseCommit: base };
  return cannotRebase(`${manualAdvice} It conflicts in ${oneLine(moved.conflicts.join(', '), 500)}.`);
};

function cannotRebase(detail: string): EffectResult {
  return { type: 'blocked', reason: 'base-rewritten', detail };
}

/** Resets the worktree to `to`. Any edits made since the commit `from` are saved on a branch first. */
async function moveWorktree(context: EffectContext, from: string, to: string): Promise<Result> {
  const { repository } = context.services;
  const worktree = await heldWorktree(context);
  if (failed(worktree)) return worktree;
  const now = await worktree.snapshot();
  if (failed(now)) return now;
  const differences = await Promise.all(
    [from, to].map((commit) => repository.changedFiles(commit, now.tree)),
  );
  const isUntouched = differences.some((files) => !failed(files) && files.length === 0);
  const target = { head: to, tree: to };
  await expectChanges(context);
  return (
    (await (isUntouched ? worktree.restore(target) : setAside(context, worktree, target))) ??
    recordExpectedWorktree(context)
  );
}
