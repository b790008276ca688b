// Brings a leased worktree's files into shape: the commit, the copied files, the submodules and `setup`.
import { mkdir } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { failed, type Result } from '../../../model/failure.ts';
import type { PathList } from '../../../model/ports/repository.ts';
import type { SetupFailure, WorktreeRequest } from '../../../model/ports/worktrees.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { once } from '../../../support/memoize.ts';
import { pathList } from '../../../support/path-list.ts';
import { digest } from '../../../support/text.ts';
import { findCommit, noCommit, unlockBranch } from '../branches.ts';
import { withRepositoryLock } from '../repository-lock.ts';
import { saveEditsAfterRelease } from '../worktree/save-aside.ts';
import type { Status } from '../worktree/status.ts';
import { followMovedSubmodules } from '../worktree/submodules.ts';
import { copyFiles, digestFiles } from './copy.ts';
import { readExtras, writeExtras, type Extras } from './extras.ts';
import { addEmpty } from './folders.ts';
import type { Lease } from './leases.ts';
import { clearGitState, repairGitLink, type PoolWorktree } from './pool-worktree.ts';
import { relocate } from './relocate.ts';
import { resetTo, updateSubmodules, type Contents } from './reset.ts';
import { planSetup } from './setup-plan.ts';
import { runSetup, type SetupRun } from './setup.ts';
import { areUnchanged, deleteExcept, wholeFolder } from './untracked.ts';

export interface Preparation extends Pick<SetupRun, 'tryElsewhere'> {
  worktree: PoolWorktree;
  lease: Lease;
  request: WorktreeRequest;
  /** What `copy` matches in the checkout. */
  filesToCopy: readonly string[];
  /** True if the folder was just created. */
  isNew: boolean;
  /** Called if the worktree is left holding its commit and no work. */
  onClean?: () => void;
}

type Reset = Pick<Preparation, 'worktree' | 'lease' | 'isNew' | 'onClean'> & {
  request: Pick<WorktreeRequest, 'scope'>;
};
type Prepared = Promise<Result<SetupFailure | undefined>>;

/** Prepares a worktree for a new holder. Of the last holder's files, only those of `setup` are kept, if still valid. */
export async function prepareFresh(input: Preparation): Prepared {
  const { worktree, lease, request } = input;
  const status = await saveEditsAfterRelease(worktree);
  if (failed(status)) return status;
  const last = await readExtras(worktree);
  // A holder that edited a manifest has probably installed from it too.
  const areInputsUnchanged =
    last.setup?.inputs === (await digestFiles(worktree.root, last.setup?.files ?? []));
  // The reset destroys the evidence of that edit, so it is recorded first.
  if (last.setup && !areInputsUnchanged) await writeExtras(worktree, { ...last, setup: undefined });
  const contents = await resetOrRemake(input, status);
  if (failed(contents)) return contents;
  faultPoint('git.checked-out');
  const { copied, given } = await readUserInputs(input, contents.tracked);
  const { plan, outcome } = await planSetupWithInputs(worktree, contents.tracked, given);
  const isCurrent =
    areInputsUnchanged &&
    !contents.isRemade &&
    isDeepStrictEqual(last.setup, outcome) &&
    (await areUnchanged(worktree.root, last.made));
  const kept = isCurrent ? await relocate(worktree, last, plan) : undefined;
  const canSkipSetup = kept !== undefined;
  const extras: Extras = canSkipSetup
    ? { ...kept, copied, ...(kept.leftByHooks && { leftByHooks: [] }) }
    : { copied, made: [], ...(!plan && { setup: outcome }) };
  if (!isDeepStrictEqual(extras, last)) await writeExtras(worktree, extras);
  await deleteExcept(worktree.root, contents.untracked, extras.made);
  await mkdir(worktree.dir, { recursive: true });
  await copyFiles(worktree, copied);
  const problem =
    (lease.branch && (await worktree.git.do(['symbolic-ref', 'HEAD', `refs/heads/${lease.branch}`]))) ||
    (contents.tracked.has('.gitmodules') && (await updateSubmodules(worktree, request.scope)));
  if (problem) return problem;
  if (plan && !canSkipSetup)
    return runSetup(worktree, { plan, request, lease, extras, outcome, tryElsewhere: input.tryElsewhere });
  if (contents.isClean && !contents.tracked.has('.gitmodules')) input.onClean?.();
  return undefined;
}

/** Leaves only the commit's own files. This is for a rebase or a merge, which needs no `setup`. */
export async function resetWithoutSetup(input: Reset): Promise<Result> {
  await repairGitLink(input.worktree);
  const status = await saveEditsAfterRelease(input.worktree);
  const contents = failed(status) ? status : await resetOrRemake(input);
  if (failed(contents)) return contents;
  await deleteExcept(input.worktree.root, contents.untracked, []);
  return undefined;
}

/**
 * Prepares a worktree that the holder already has, and leaves its work as it is. The holder's own edits to a manifest
 * do not rerun `setup`: unfinished edits could make it fail, and lock out the agent that would finish them.
 */
export async function prepareHeld(input: Preparation): Prepared {
  const { worktree, lease, request } = input;
  await clearGitState(worktree, 'locks');
  if (lease.branch) await unlockBranch(worktree.context, lease.branch);
  const stale = await followMovedSubmodules(
    { ...worktree, git: worktree.git.with({ scope: request.scope }) },
    lease.commit,
  );
  if (stale) return stale;
  const listTracked = once(() => worktree.git.paths(['ls-files', '-z']));
  const [last, indexed] = await Promise.all([
    readExtras(worktree),
    input.filesToCopy.length > 0 ? listTracked() : pathList(''),
  ]);
  if (failed(indexed)) return indexed;
  const { copied, given } = await readUserInputs(input, indexed, last.copied);
  const extras = { ...last, copied: [...new Set([...last.copied, ...copied])] };
  if (extras.copied.length > last.copied.length) await writeExtras(worktree, extras);
  await mkdir(worktree.dir, { recursive: true });
  await copyFiles(worktree, copied);
  const folders = last.made.filter(([, stamp]) => stamp === wholeFolder);
  if (last.setup?.given === given && (await areUnchanged(worktree.root, folders))) return undefined;
  const tracked = await listTracked();
  if (failed(tracked)) return tracked;
  const { plan, outcome } = await planSetupWithInputs(worktree, tracked, given);
  return (
    plan && runSetup(worktree, { plan, request, lease, extras, outcome, tryElsewhere: input.tryElsewhere })
  );
}

/** Returns the files to copy, and a digest of all the user's inputs to `setup`. */
async function readUserInputs(
  { worktree, filesToCopy }: Preparation,
  tracked: PathList,
  copiedBefore: readonly string[] = [],
) {
  const { options, prefix, root } = worktree.context;
  // A file of the commit is never overwritten. A copied file that an agent then staged does not count as one.
  const copied = filesToCopy.filter((file) => !tracked.has(file) || copiedBefore.includes(file));
  return { copied, given: digest(JSON.stringify([options.setup, prefix, await digestFiles(root, copied)])) };
}

async function planSetupWithInputs(worktree: PoolWorktree, tracked: PathList, given: string) {
  const plan = worktree.pool === 'plain' ? undefined : await planSetup(worktree, tracked);
  const files = plan?.files ?? [];
  return { plan, outcome: { given, files, inputs: await digestFiles(worktree.root, files) } };
}

/** A worktree that cannot be reset, as after a power cut that corrupted its index, is created again. */
async function resetOrRemake(input: Reset, status?: Status): Promise<Result<Contents & { isRemade?: true }>> {
  const { worktree, lease, request } = input;
  const { context } = worktree;
  const reset = (before?: Status) =>
    resetTo(worktree, lease.commit, request.scope, input.onClean !== undefined, before);
  const first = await reset(status);
  if (!failed(first) || first.kind === 'cancelled' || input.isNew) return first;
  if ((await findCommit(context.git, lease.commit)) === undefined) return noCommit(lease.commit);
  const added = await withRepositoryLock(
    context,
    () => addEmpty(worktree, lease.commit),
    request.scope.signal,
  );
  const second = added ?? (await reset());
  return failed(second) ? second : { ...second, isRemade: true };
}
