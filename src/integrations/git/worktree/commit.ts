// Commits the work in a worktree, with the repository's hooks and signing, and without the excluded files.
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { Scope } from '../../../model/ports/processes.ts';
import type { CommitOptions, CommitResult } from '../../../model/ports/worktrees.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { exists } from '../../../support/files.ts';
import { withLock } from '../../../support/lock.ts';
import type { Git } from '../git.ts';
import { treeOf } from '../history.ts';
import { readIdentity, tfloIdentity } from '../identity.ts';
import { rawChanges } from '../output.ts';
import { readExtras } from '../pool/extras.ts';
import { mainHolderOf, type Lease } from '../pool/leases.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { readByproductMatcher, readExclusions, type IsExcluded } from './exclusions.ts';
import { withPinnedFilters } from './filters.ts';
import { lastKnownHead, clearInterruptedState, recordKnownHead, moveHead, returnToBranch } from './head.ts';
import { commitWithHooks, recordHookLeftovers } from './hooks.ts';
import { setOutputsAside } from './left-out.ts';
import { statusWithoutNested } from './nested.ts';
import { forgetUnsigned, signCommits } from './sign.ts';
import { stageAll, unstageExcluded } from './stage.ts';
import { findFalselyModified } from './status.ts';

interface PendingCommit {
  worktree: PoolWorktree;
  lease: Lease;
  git: Git;
  scope: Scope;
  message: string;
  parent: string;
  isExcluded: IsExcluded;
  /** Set once a hook has run, since it may have written files. */
  ranHooks?: true;
}

/** `--cleanup=whitespace` keeps lines that begin with `#`, whatever the user's settings. */
const commitArgs = ['commit', '--quiet', '--cleanup=whitespace', '--file=-'];
const maxWaitMs = 60 * 60_000;

/** `rescue` skips hooks and signing. `keepsCommits` leaves the agent's own commits as they are. */
export async function commit(
  worktree: PoolWorktree,
  lease: Lease,
  message: string,
  { scope, rescue = false, keepsCommits = false }: CommitOptions,
): Promise<Result<CommitResult>> {
  const git = worktree.git.with({ scope });
  await clearInterruptedState(worktree, lease);
  if (keepsCommits) await forgetUnsigned(worktree);
  const scoped = { ...worktree, git };
  const isExcluded = await readExclusions(worktree);
  const status = await statusWithoutNested(scoped, isExcluded, lease.commit);
  if (failed(status)) return status;
  const tip =
    (status.branch === lease.branch ? status.head : undefined) ?? (await returnToBranch(worktree, lease));
  if (failed(tip)) return tip;
  const rewindTo = keepsCommits ? undefined : await lastCleanCommit(scoped, tip, lease.commit);
  if (failed(rewindTo)) return rewindTo;
  const moveFailure = rewindTo === undefined ? undefined : await moveHead(worktree, lease, rewindTo);
  if (moveFailure) return moveFailure;
  const parent = rewindTo ?? tip;
  await recordKnownHead(worktree, parent);
  if (!rescue) await setOutputsAside(worktree, status);
  const hasNothingToStage = status.head === parent && status.changes.length === 0;
  const hasChanges = !hasNothingToStage && (await stageAll(scoped, status, isExcluded, parent));
  if (failed(hasChanges)) return hasChanges;
  const pending: PendingCommit = { worktree, lease, git, scope, message, parent, isExcluded };
  const isNeeded = hasChanges || (await exists(path.join(worktree.gitDir, 'MERGE_HEAD')));
  const outcome = isNeeded ? await commitStaged(pending, rescue) : undefined;
  if (outcome) return outcome;
  const signFailure = rescue ? undefined : await signCommits(scoped, lease.commit);
  if (signFailure) return signFailure;
  const head = await git.read(['rev-parse', 'HEAD']);
  if (failed(head)) return head;
  await recordKnownHead(worktree, head);
  const tree = pending.ranHooks || !isNeeded ? undefined : await treeOf(worktree.context, head);
  return typeof tree === 'string' ? { commit: head, snapshot: { head, tree } } : { commit: head };
}

async function commitStaged(
  pending: PendingCommit,
  rescue: boolean,
): Promise<Result<CommitResult | undefined>> {
  const { worktree, scope } = pending;
  const { dataDir, options } = worktree.context;
  faultPoint('git.staged');
  // Tools such as lint-staged keep a backup in the stash. Without the sandbox all worktrees share that, so only one
  // commit runs hooks at a time.
  const inTurn = (work: () => ReturnType<typeof commitAndRetry>) =>
    options.processes.isSandboxed
      ? work()
      : withLock(path.join(dataDir, 'locks', 'hooks'), work, { timeoutMs: maxWaitMs, signal: scope.signal });
  const outcome = await (rescue ? commitWithoutHooks(pending) : inTurn(() => commitAndRetry(pending)));
  const recordFailure = pending.ranHooks && (await recordHookLeftovers({ ...worktree, git: pending.git }));
  if (!outcome && !recordFailure) faultPoint('git.committed');
  return outcome ?? recordFailure;
}

async function commitWithoutHooks({ git, message }: PendingCommit): Promise<Result> {
  const config = failed(await readIdentity(git)) ? tfloIdentity : [];
  const options = ['--no-verify', '--no-gpg-sign', '--allow-empty-message'];
  return git.with({ config, input: message }).do([...commitArgs, ...options]);
}

/** Returns undefined once the commit is made, or if the hooks left nothing to commit. */
async function commitAndRetry(
  pending: PendingCommit,
  mayRetry = true,
): Promise<Result<CommitResult | undefined>> {
  const { worktree, lease, message, parent, isExcluded } = pending;
  const withMessage = { ...worktree, git: pending.git.with({ input: message }) };
  const { ranHooks, refusal } = await commitWithHooks(withMessage, commitArgs, pending.scope);
  if (!ranHooks) return refusal;
  pending.ranHooks = true;
  if (refusal && (failed(refusal) || !mayRetry)) return refusal;
  // A hook may have changed the filters.
  const pinned = await withPinnedFilters({ ...worktree, git: pending.git }, mainHolderOf(lease));
  if (failed(pinned)) return pinned;
  const git = (pending.git = pinned.git);
  if (!refusal) return amendAfterHooks(pending);
  // Some formatters, such as pre-commit's, repair the files and then fail, to be run once more.
  const edited = await git.list(['ls-files', '-z', '--modified']);
  if (failed(edited)) return edited;
  if (edited.every((file) => isExcluded(file, 'M'))) return refusal;
  const hasChanges =
    (await git.do(['add', '--update'])) ?? (await unstageExcluded({ ...worktree, git }, isExcluded, parent));
  if (failed(hasChanges)) return hasChanges;
  return hasChanges ? commitAndRetry(pending, false) : undefined;
}

/** A hook may have rewritten files without staging them, or staged a copied file with `git add -A`. */
async function amendAfterHooks({ worktree, git, parent, isExcluded }: PendingCommit): Promise<Result> {
  const staged =
    (await git.do(['add', '--update'])) ?? (await unstageExcluded({ ...worktree, git }, isExcluded, parent));
  if (failed(staged)) return staged;
  const changed = await git.list(['diff-index', '-z', '--cached', '--name-only', 'HEAD', '--']);
  if (failed(changed)) return changed;
  if (changed.length === 0) return undefined;
  const options = ['--amend', '--no-edit', '--no-verify', '--allow-empty', '--cleanup=verbatim'];
  const problem = await git.with({ mayLeaveChildren: true }).do(['commit', '--quiet', ...options]);
  // If amending fails, the first commit is undone, or the next attempt would take it for finished work.
  return problem && ((await git.with({ scope: undefined }).do(['update-ref', 'HEAD', parent])) ?? problem);
}

/**
 * If one of an agent's own commits holds a file left by `setup`, a check or a hook, or one that only git's filters
 * changed, this returns the parent of the first such commit, from which the work is committed again. Pushed commits,
 * and those before a merge, cannot be rewritten.
 */
async function lastCleanCommit(
  worktree: PoolWorktree,
  head: string,
  startCommit: string,
): Promise<Result<string | undefined>> {
  const { git } = worktree;
  const since = await lastKnownHead(worktree, startCommit);
  if (head === since) return undefined;
  const options = ['--first-parent', '--parents', '--ignore-missing'];
  const listed = await git.read([
    'rev-list',
    ...options,
    head,
    '--not',
    since,
    startCommit,
    '--remotes',
    '--',
  ]);
  if (failed(listed)) return listed;
  const isByproduct = await readByproductMatcher(worktree, await readExtras(worktree));
  let rewindTo: string | undefined;
  for (const line of listed.split('\n')) {
    const [commit, parent, secondParent] = line.split(' ');
    if (!commit || !parent || secondParent) break;
    const raw = await git.list(['diff-tree', '-r', '-z', '--no-renames', parent, commit, '--']);
    if (failed(raw)) return raw;
    const changes = rawChanges(raw);
    const falselyModified = await findFalselyModified(worktree, changes);
    if (falselyModified.size > 0 || changes.some((each) => isByproduct(each.path, each.change)))
      rewindTo = parent;
  }
  return rewindTo;
}
