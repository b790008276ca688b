// Runs the `pre-push` hook. If `git push` ran it, the hook would see the token and the files of the user's
// checkout. So tflo starts it the way git would, but in a worktree that holds the commit.
import path from 'node:path';
import { withDenials } from '../../model/denials.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { Remote } from '../../model/ports/repository.ts';
import { prePushRefusal } from '../../support/hook-output.ts';
import type { GitContext } from './context.ts';
import { checkEncrypted } from './encrypted.ts';
import { findHooks, type Hook } from './find-hooks.ts';
import { isTimeout, shellAlias } from './git.ts';
import { treeOf } from './history.ts';
import { cleanOutput, withoutUserInfo } from './output.ts';
import { inTemporaryWorktree } from './pool/acquire.ts';
import { mainHolderOf, readPoolRecords, type Lease } from './pool/leases.ts';
import { hasFiles, type PoolWorktree } from './pool/pool-worktree.ts';
import { pushedHead } from './remote-branches.ts';
import { hookTimeoutMinutes, runGitWithHooks } from './run-hooks.ts';
import { showHooks } from './sandbox/hooks.ts';
import { readExclusions } from './worktree/exclusions.ts';
import { withPinnedFilters } from './worktree/filters.ts';
import { recordHookLeftovers } from './worktree/hooks.ts';
import { restore, saveAside, snapshot } from './worktree/snapshot.ts';
import { hasWork, readStatus } from './worktree/status.ts';

interface Push {
  commit: string;
  branch: string;
  scope: Scope;
  /** True for a push of unfinished work, which the gate has not proved. */
  isInProgress?: boolean;
}

const maxOutputLength = 4000;

export async function checkPush(context: GitContext, push: Push): Promise<Result> {
  const { remote, checkedPushes } = context;
  const { commit, branch, isInProgress } = push;
  if (!remote || checkedPushes.get(branch) === commit) return undefined;
  const refusal = (await checkEncrypted(context, commit)) ?? (await runHooks(context, remote, push));
  if (!refusal && !isInProgress) checkedPushes.set(branch, commit);
  return refusal;
}

async function runHooks(context: GitContext, remote: Remote, push: Push): Promise<Result> {
  const { commit, branch, scope, isInProgress } = push;
  const find = await findHooks(context, context.git);
  if (failed(find)) return find;
  const candidates = await findWorktreesOf(context, branch);
  // With a relative `core.hooksPath`, each worktree has its own hook, which is missing unless `setup` made it. For work
  // in progress the checkout's hook is preferred, since nobody has checked what the agent did to the other.
  const hooksOf = (worktree: PoolWorktree) =>
    find('pre-push', isInProgress ? ['checkout', worktree] : [worktree, 'checkout']);
  if ((await find('pre-push', ['checkout', ...candidates.map(({ worktree }) => worktree)])).length === 0)
    return undefined;
  const remoteHead = await pushedHead(context, branch);
  if (remoteHead === commit) return undefined;
  const runIn = async (worktree: PoolWorktree) =>
    runHooksIn(worktree, await hooksOf(worktree), remote, { ...push, remoteHead });

  for (const { worktree, lease } of isInProgress ? [] : candidates) {
    const pinned = await withPinnedFilters(worktree, mainHolderOf(lease));
    if (failed(pinned)) return pinned;
    const [status, isExcluded] = await Promise.all([readStatus(pinned), readExclusions(worktree)]);
    if (failed(status) || status.head !== commit || hasWork(status, isExcluded)) continue;
    const refusal = await runIn(pinned);
    const undoFailure = await undoHookEdits(pinned, lease, commit);
    return refusal ?? undoFailure;
  }
  const logFile = path.join(context.dataDir, 'pre-push-setup.log');
  return inTemporaryWorktree(context, { commit, scope, logFile }, runIn);
}

/** Finds the worktrees that may be the ticket's. A rework's local branch starts with the pull request's branch name. */
async function findWorktreesOf(context: GitContext, branch: string) {
  const found: { worktree: PoolWorktree; lease: Lease }[] = [];
  for (const { lease, ...worktree } of await readPoolRecords(context))
    if (lease?.isReady && lease.branch?.startsWith(branch) && (await hasFiles(worktree)))
      found.push({ worktree, lease });
  return found;
}

async function runHooksIn(
  worktree: PoolWorktree,
  hooks: readonly Hook[],
  remote: Remote,
  { commit, branch, scope, remoteHead }: Push & { remoteHead: string | undefined },
): Promise<Result> {
  const url =
    (await worktree.context.git.find(['remote', 'get-url', '--push', '--', remote.name])) ?? remote.url;
  const ref = `refs/heads/${branch}`;
  const git = worktree.git.with({
    env: { GIT_LFS_SKIP_PUSH: '1' },
    input: `${ref} ${commit} ${ref} ${remoteHead ?? '0'.repeat(commit.length)}\n`,
  });
  for (const { command, args, folderToShow } of hooks) {
    // With GIT_DIR set, a test that the hook starts would work on this repository instead of its own.
    const shell = git.with({ config: [shellAlias(`unset GIT_DIR; exec 2>&1; ${command}`)] });
    const hookArgs = [...args, remote.name, /^https?:/i.test(url) ? withoutUserInfo(url) : url];
    const mounts = folderToShow === undefined ? [] : await showHooks(worktree.context, folderToShow);
    const output = await runGitWithHooks({ ...worktree, git: shell }, ['tflo-shell', ...hookArgs], scope, {
      mounts,
    });
    if (failed(output) && !isTimeout(output)) return output;
    if (!failed(output) && output.exitCode === 0) continue;
    const details = failed(output)
      ? `It did not finish within ${hookTimeoutMinutes} minutes.`
      : cleanOutput(output.stdout, maxOutputLength) ||
        `It printed nothing, and exited with ${output.exitCode}.`;
    const where = worktree.pool === 'gate' ? 'the ticket’s worktree' : worktree.root;
    const refusal = failure(
      'refused',
      prePushRefusal(branch, details),
      `Do what the hook asks for, in ${where} if it is about the change. Then run \`tflo resume\`.`,
    );
    return failed(output) ? refusal : withDenials(refusal, { kind: 'git-hook', denials: output.denials });
  }
  return undefined;
}

/** The proof is for this exact commit, so anything that the hook changed is saved on a branch and undone. */
async function undoHookEdits(worktree: PoolWorktree, lease: Lease, commit: string): Promise<Result> {
  const now = (await recordHookLeftovers(worktree)) ?? (await snapshot(worktree, lease));
  if (failed(now)) return now;
  if (now.head === commit && now.tree === (await treeOf(worktree.context, commit))) return undefined;
  const branch = await saveAside(worktree, lease);
  if (failed(branch)) return branch;
  worktree.context.options.notify?.(
    `What changed while the pre-push hook ran is undone, and saved on the branch ${branch}.`,
  );
  return restore(worktree, lease, { head: commit, tree: commit });
}
