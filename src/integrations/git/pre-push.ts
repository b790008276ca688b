// Runs the `pre-push` hook. If `git push` ran it, it would see the token and the files of the person's checkout.
// So tflo starts it the way git would, in a worktree that holds the commit.
import path from 'node:path';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Remote } from '../../model/ports/git.ts';
import type { Scope } from '../../model/ports/processes.ts';
import { prePushRefusal } from '../../support/hook-output.ts';
import type { Context } from './context.ts';
import { checkEncrypted } from './encrypted.ts';
import { shellAlias } from './git.ts';
import { treeOf } from './history.ts';
import { showable, withoutUserInfo } from './output.ts';
import { inSpareWorktree } from './pool/acquire.ts';
import { readMembers, ticketOf, type Lease } from './pool/leases.ts';
import { hasFiles, siteOf, type Site } from './pool/site.ts';
import { findPrePushHooks, type Hook } from './pre-push-hooks.ts';
import { pushedHead } from './remote-branches.ts';
import { hookTimeoutMinutes, runGitWithHooks } from './run-hooks.ts';
import { isTimeout } from './run.ts';
import { withPinnedFilters } from './worktree/filters.ts';
import { recordHookLeftovers } from './worktree/hook-leftovers.ts';
import { saveAside } from './worktree/save-aside.ts';
import { restore, snapshot } from './worktree/snapshot.ts';
import { hasWork, readStatus } from './worktree/status.ts';
import { readWithheld } from './worktree/withheld.ts';

interface Push {
  commit: string;
  branch: string;
  scope: Scope;
  isInProgress?: boolean;
}

const maxOutputLength = 4000;

export async function checkPush(context: Context, push: Push): Promise<Result> {
  const { remote, checkedPushes } = context;
  const { commit, branch, isInProgress } = push;
  if (!remote || checkedPushes.get(branch) === commit) return undefined;
  const refusal = (await checkEncrypted(context, commit)) ?? (await runHooks(context, remote, push));
  if (!refusal && !isInProgress) checkedPushes.set(branch, commit);
  return refusal;
}

async function runHooks(context: Context, remote: Remote, push: Push): Promise<Result> {
  const { commit, branch, scope, isInProgress } = push;
  const hooksIn = await findPrePushHooks(context);
  if (failed(hooksIn)) return hooksIn;
  const held = await heldFor(context, branch);
  // With a relative `core.hooksPath` each worktree has its own hook, and one that `setup` did not make is missing.
  // In work in progress nobody has yet looked at what the agent did to the hook, so the checkout's comes first.
  const order = (root: string) => (isInProgress ? [context.root, root] : [root, context.root]);
  if ((await hooksIn([context.root, ...held.map(({ site }) => site.root)])).length === 0) return undefined;
  const there = await pushedHead(context, branch);
  if (there === commit) return undefined;
  const run = async (site: Site) => runIn(site, await hooksIn(order(site.root)), remote, { ...push, there });

  for (const { site, lease } of isInProgress ? [] : held) {
    const pinned = await withPinnedFilters(site, ticketOf(lease));
    if (failed(pinned)) return pinned;
    const [status, withheld] = await Promise.all([readStatus(pinned), readWithheld(site)]);
    if (failed(status) || status.head !== commit || hasWork(status, withheld)) continue;
    const refusal = await run(pinned);
    const untidy = await undoHookEdits(pinned, lease, commit);
    return refusal ?? untidy;
  }
  const logFile = path.join(context.store, 'pre-push-setup.log');
  return inSpareWorktree(context, { commit, scope, logFile }, run);
}

/** The worktrees that may be the ticket's. A rework has a local branch whose name begins with the pull request's. */
async function heldFor(context: Context, branch: string): Promise<{ site: Site; lease: Lease }[]> {
  const found = [];
  for (const { lease, ...place } of await readMembers(context)) {
    const site = siteOf(context, place);
    if (lease?.isReady && lease.branch?.startsWith(branch) && (await hasFiles(site)))
      found.push({ site, lease });
  }
  return found;
}

async function runIn(
  site: Site,
  hooks: readonly Hook[],
  remote: Remote,
  { commit, branch, scope, there }: Push & { there: string | undefined },
): Promise<Result> {
  const url = (await site.context.git.find(['remote', 'get-url', '--push', '--', remote.name])) ?? remote.url;
  const ref = `refs/heads/${branch}`;
  const git = site.git.with({
    env: { GIT_LFS_SKIP_PUSH: '1' },
    input: `${ref} ${commit} ${ref} ${there ?? '0'.repeat(commit.length)}\n`,
  });
  for (const { command, args } of hooks) {
    // With GIT_DIR set, a test that the hook starts would work on this repository and not on its own.
    const shell = git.with({ config: [shellAlias(`unset GIT_DIR; exec 2>&1; ${command}`)] });
    const hookArgs = [...args, remote.name, /^https?:/i.test(url) ? withoutUserInfo(url) : url];
    const output = await runGitWithHooks({ ...site, git: shell }, ['tflo-shell', ...hookArgs], scope);
    if (failed(output) && !isTimeout(output)) return output;
    if (!failed(output) && output.exitCode === 0) continue;
    const said = failed(output)
      ? `It did not finish within ${hookTimeoutMinutes} minutes.`
      : showable(output.stdout, maxOutputLength) || `It printed nothing, and exited with ${output.exitCode}.`;
    const where = site.pool === 'gate' ? 'the ticket’s worktree' : site.root;
    return failure(
      'refused',
      prePushRefusal(branch, said),
      `Do what the hook asks for, in ${where} if it is about the change. Then run \`tflo resume\`.`,
    );
  }
  return undefined;
}

/** The commit is proven as it is, so nothing that the hook wrote may follow it onto the branch. */
async function undoHookEdits(site: Site, lease: Lease, commit: string): Promise<Result> {
  const now = (await recordHookLeftovers(site)) ?? (await snapshot(site, lease));
  if (failed(now)) return now;
  if (now.head === commit && now.tree === (await treeOf(site.context, commit))) return undefined;
  const branch = await saveAside(site, lease);
  if (failed(branch)) return branch;
  site.context.options.notify?.(
    `What changed while the pre-push hook ran is undone, and saved on the branch ${branch}.`,
  );
  return restore(site, lease, { head: commit, tree: commit });
}
