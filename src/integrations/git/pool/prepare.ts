// Prepares a worktree for its holder (usually a ticket): checks out the commit and the submodules, copies the `copy`
// setting's files, and runs the user's `setup` command. `Extras` records the files that those last two add.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { failed, type Result } from '../../../model/failure.ts';
import type { Scope } from '../../../model/ports/processes.ts';
import type { PathList } from '../../../model/ports/repository.ts';
import type { SetupFailure, WorktreeRequest } from '../../../model/ports/worktrees.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { once } from '../../../support/memoize.ts';
import { pathList } from '../../../support/path-list.ts';
import { refuseLinkOut } from '../../../support/paths.ts';
import { digest } from '../../../support/text.ts';
import { findCommit, noCommit, unlockBranch } from '../branches.ts';
import type { Git } from '../git.ts';
import { fitOnCommandLine, onDisk, remove } from '../paths.ts';
import { withRepositoryLock } from '../repository-lock.ts';
import { saveEditsAfterRelease } from '../worktree/snapshot.ts';
import { changedTracked, type Status } from '../worktree/status.ts';
import { followMovedSubmodules, updateSubmodules } from '../worktree/submodules.ts';
import { copyFiles, digestFiles } from './copy.ts';
import {
  areUnchanged,
  deleteExcept,
  listUntracked,
  readExtras,
  wholeFolder,
  writeExtras,
  type Extras,
} from './extras.ts';
import { addEmpty, shareKeysAndConfig } from './folders.ts';
import { hasNoLinkedParents, findPathsToDelete } from './installed.ts';
import { clearGitState, repairGitLink, type PoolWorktree } from './pool-worktree.ts';
import { relocate } from './relocate.ts';
import { planSetup } from './setup-plan.ts';
import { runSetup, type SetupRun } from './setup.ts';

export interface Preparation extends Pick<SetupRun, 'worktree' | 'lease' | 'request' | 'probeSetupFiles'> {
  /** What `copy` matches in the checkout. */
  filesToCopy: readonly string[];
  /** True if the folder was just created. */
  isNew: boolean;
}

type Reset = Pick<Preparation, 'worktree' | 'lease' | 'isNew'> & { request: Pick<WorktreeRequest, 'scope'> };
/** `isClean` is true if the worktree is known to hold its commit and no work. */
type Prepared = Promise<Result<{ setupFailure?: SetupFailure; isClean?: boolean }>>;

/** Prepares a worktree for a new holder. Of the last holder's files, only those of `setup` are kept, if still valid. */
export async function prepareForNewHolder(input: Preparation): Prepared {
  const { worktree, lease, request } = input;
  const lastExtras = await readExtras(worktree);
  const [status, additions] = await Promise.all([
    saveEditsAfterRelease(worktree),
    findPathsToDelete(worktree, lastExtras.made),
  ]);
  if (failed(status)) return status;
  // This comes before the reset, which may put tracked files among those of `setup`.
  for (const file of additions ?? []) await remove(onDisk(worktree.root, file));
  // A holder that edited a manifest has probably installed from it too.
  const areInputsUnchanged =
    lastExtras.setup?.inputs === (await digestFiles(worktree.root, lastExtras.setup?.files ?? []));
  // The reset destroys the evidence of that edit, so it is recorded first.
  if (lastExtras.setup && !areInputsUnchanged)
    await writeExtras(worktree, { ...lastExtras, setup: undefined });
  const contents = await resetOrRemake(input, worktree.pool !== 'gate', status);
  if (failed(contents)) return contents;
  faultPoint('git.checked-out');
  const { copied, userDigest } = await readUserInputs(input, contents.tracked);
  const { plan, setupRecord } = await planSetupWithInputs(worktree, contents.tracked, userDigest);
  const isSetupStillValid =
    areInputsUnchanged &&
    additions !== undefined &&
    !contents.isRemade &&
    isDeepStrictEqual(lastExtras.setup, setupRecord) &&
    (await hasNoLinkedParents(worktree.root, lastExtras.made)) &&
    (await areUnchanged(worktree.root, lastExtras.made));
  const relocated = isSetupStillValid ? await relocate(worktree, lastExtras, plan) : undefined;
  const canSkipSetup = relocated !== undefined;
  const extras: Extras = canSkipSetup
    ? { ...relocated, copied, ...(relocated.leftByHooks && { leftByHooks: [] }) }
    : { copied, made: [], ...(!plan && { setup: setupRecord }) };
  if (!isDeepStrictEqual(extras, lastExtras)) await writeExtras(worktree, extras);
  await deleteExcept(worktree.root, contents.untracked, extras.made);
  await makeProjectFolder(worktree);
  await copyFiles(worktree, copied);
  const problem =
    (lease.branch && (await worktree.git.do(['symbolic-ref', 'HEAD', `refs/heads/${lease.branch}`]))) ||
    (contents.tracked.has('.gitmodules') && (await updateSubmodules(worktree, request.scope)));
  if (problem) return problem;
  if (plan && !canSkipSetup) return runSetup({ ...input, plan, extras, setupRecord });
  return { isClean: contents.isClean && !contents.tracked.has('.gitmodules') };
}

/** Leaves only the commit's own files. This is for a rebase or a merge, which needs no `setup`. */
export async function resetWithoutSetup(input: Reset): Promise<Result> {
  await repairGitLink(input.worktree);
  const status = await saveEditsAfterRelease(input.worktree);
  const contents = failed(status) ? status : await resetOrRemake(input, false);
  if (failed(contents)) return contents;
  await deleteExcept(input.worktree.root, contents.untracked, []);
  return undefined;
}

/**
 * Prepares a worktree that the holder already has, and leaves its work as it is. The holder's own edits to a manifest
 * do not rerun `setup`: unfinished edits could make it fail, and lock out the agent that would finish them.
 */
export async function prepareForSameHolder(input: Preparation): Prepared {
  const { worktree, lease, request } = input;
  await clearGitState(worktree, 'locks');
  if (lease.branch) await unlockBranch(worktree.context, lease.branch);
  const scoped = { ...worktree, git: worktree.git.with({ scope: request.scope }) };
  const problem = await followMovedSubmodules(scoped, lease.commit);
  if (problem) return problem;
  const listTracked = once(() => worktree.git.paths(['ls-files', '-z']));
  const [lastExtras, indexedFiles] = await Promise.all([
    readExtras(worktree),
    input.filesToCopy.length > 0 ? listTracked() : pathList(''),
  ]);
  if (failed(indexedFiles)) return indexedFiles;
  const { copied, userDigest } = await readUserInputs(input, indexedFiles, lastExtras.copied);
  const extras = { ...lastExtras, copied: [...new Set([...lastExtras.copied, ...copied])] };
  if (extras.copied.length > lastExtras.copied.length) await writeExtras(worktree, extras);
  await makeProjectFolder(worktree);
  await copyFiles(worktree, copied);
  const folders = lastExtras.made.filter(([, stamp]) => stamp === wholeFolder);
  if (lastExtras.setup?.given === userDigest && (await areUnchanged(worktree.root, folders))) return {};
  const tracked = await listTracked();
  if (failed(tracked)) return tracked;
  const { plan, setupRecord } = await planSetupWithInputs(worktree, tracked, userDigest);
  return plan ? runSetup({ ...input, plan, extras, setupRecord }) : {};
}

/** Whoever gets the worktree can rely on its project's folder being inside it. */
async function makeProjectFolder({ root, dir }: PoolWorktree): Promise<void> {
  await refuseLinkOut(root, dir);
  await mkdir(dir, { recursive: true });
}

/** Returns the files to copy, and a digest of all the user's inputs to `setup`. */
async function readUserInputs(
  { worktree, filesToCopy }: Preparation,
  tracked: PathList,
  copiedBefore: readonly string[] = [],
) {
  const { options, prefix, root, commonDir } = worktree.context;
  // In the sandbox, `setup` also fills caches that are kept by the repository's path.
  const caches = options.processes.isSandboxed ? [commonDir] : [];
  // A file of the commit is never overwritten. A copied file that an agent then staged does not count as one.
  const copied = filesToCopy.filter((file) => !tracked.has(file) || copiedBefore.includes(file));
  return {
    copied,
    userDigest: digest(JSON.stringify([options.setup, prefix, await digestFiles(root, copied), ...caches])),
  };
}

async function planSetupWithInputs(worktree: PoolWorktree, tracked: PathList, userDigest: string) {
  const plan = worktree.pool === 'plain' ? undefined : await planSetup(worktree, tracked);
  const files = plan?.files ?? [];
  return { plan, setupRecord: { given: userDigest, files, inputs: await digestFiles(worktree.root, files) } };
}

/** A worktree that cannot be reset, as after a power cut that corrupted its index, is created again. */
async function resetOrRemake(
  { worktree, lease, isNew, request: { scope } }: Reset,
  shouldCheckClean: boolean,
  status?: Status,
): Promise<Result<ResetResult & { isRemade?: true }>> {
  const { context } = worktree;
  const reset = (before?: Status) => resetTo(worktree, lease.commit, scope, shouldCheckClean, before);
  const first = await reset(status);
  if (!failed(first) || first.kind === 'cancelled' || isNew) return first;
  if ((await findCommit(context.git, lease.commit)) === undefined) return noCommit(lease.commit);
  const addFailure = await withRepositoryLock(context, () => addEmpty(worktree, lease.commit), scope.signal);
  const second = addFailure ?? (await reset());
  return failed(second) ? second : { ...second, isRemade: true };
}

interface ResetResult {
  tracked: PathList;
  /** An untracked folder is listed as one path. */
  untracked: string[];
  /** False unless `shouldCheckClean` was set. Line endings can make a file count as changed right after a checkout. */
  isClean: boolean;
}

/**
 * Resets every tracked file to `commit`, on a detached head, whatever state the worktree was left in.
 * `statusBefore` lets the check for a clean result look at fewer files.
 */
async function resetTo(
  worktree: PoolWorktree,
  commit: string,
  scope: Scope,
  shouldCheckClean: boolean,
  statusBefore?: Status,
): Promise<Result<ResetResult>> {
  await repairGitLink(worktree);
  await clearGitState(worktree, 'locks', 'merge', 'sequence', 'settings');
  await shareKeysAndConfig(worktree);
  const git = worktree.git.with({ scope, config: ['checkout.workers=0'] });
  const checkOut = () => git.do(['checkout', '--quiet', '--force', '--detach', commit, '--']);
  const [checkoutFailure, written] = await Promise.all([
    checkOut(),
    shouldCheckClean && statusBefore ? writtenFiles(git, statusBefore, commit) : undefined,
  ]);
  if (checkoutFailure) return checkoutFailure;
  const [changed, untracked, entries] = await Promise.all([
    shouldCheckClean && changedTracked({ ...worktree, git }, written),
    listUntracked(git),
    git.read(['ls-files', '-z', '-v']),
  ]);
  if (failed(entries)) return entries;
  if (failed(untracked)) return untracked;
  // A file marked skip-worktree or assume-unchanged keeps its edits through any reset, and hides later ones.
  const hasHiddenEntries = /(?:^|\0)[^H]/.test(entries);
  if (hasHiddenEntries) {
    await remove(path.join(worktree.gitDir, 'index'));
    const retryFailure = await checkOut();
    if (retryFailure) return retryFailure;
  }
  // This list is cached as the commit's files, which the gate is about to ask for.
  const tracked = await worktree.context.cache.files(commit, () =>
    Promise.resolve(pathList(entries, 'H '.length)),
  );
  return failed(tracked)
    ? tracked
    : { tracked, untracked, isClean: !hasHiddenEntries && Array.isArray(changed) && changed.length === 0 };
}

/**
 * Lists the files that the checkout writes, which are the only ones that can count as changed after it. Returns
 * undefined if all files have to be checked.
 */
async function writtenFiles(git: Git, { head, changes }: Status, commit: string) {
  const options = ['-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none'];
  const differing = await git.list(['diff-tree', ...options, head ?? '', commit, '--']);
  if (failed(differing)) return undefined;
  const files = [...differing, ...changes.map((change) => change.path)];
  return fitOnCommandLine(files) && !files.some((file) => file.includes('.gitattributes'))
    ? files
    : undefined;
}
