// Resets a worktree's tracked files and submodules to a commit.
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { Scope } from '../../../model/ports/processes.ts';
import type { PathList } from '../../../model/ports/repository.ts';
import { pathList } from '../../../support/path-list.ts';
import { ownCredentials } from '../environment.ts';
import type { Git } from '../git.ts';
import { runRemotely, transferTimeoutMs } from '../network.ts';
import { literal, remove } from '../paths.ts';
import { changedTracked, type Status } from '../worktree/status.ts';
import { shareCheckoutState } from './folders.ts';
import { clearGitState, repairGitLink, type PoolWorktree } from './pool-worktree.ts';
import { listUntracked } from './untracked.ts';

export interface Contents {
  tracked: PathList;
  /** An untracked folder is listed as one path. */
  untracked: string[];
  /** This is false unless `checksClean` was set. Line endings can make a file count as changed right after a checkout. */
  isClean: boolean;
}

/** Paths of this total length fit on any command line. */
const maxNamedLength = 4000;

/**
 * Resets every tracked file to `commit`, on a detached head, whatever state the worktree was left in.
 * `statusBefore` lets the check for a clean result look at fewer files.
 */
export async function resetTo(
  worktree: PoolWorktree,
  commit: string,
  scope: Scope,
  checksClean: boolean,
  statusBefore?: Status,
): Promise<Result<Contents>> {
  await repairGitLink(worktree);
  await clearGitState(worktree, 'locks', 'merge', 'sequence', 'settings');
  await shareCheckoutState(worktree);
  const git = worktree.git.with({ scope, config: ['checkout.workers=0'] });
  const checkOut = () => git.do(['checkout', '--quiet', '--force', '--detach', commit, '--']);
  const [checkedOut, written] = await Promise.all([
    checkOut(),
    checksClean && statusBefore ? writtenFiles(git, statusBefore, commit) : undefined,
  ]);
  if (checkedOut) return checkedOut;
  const [changed, untracked, entries] = await Promise.all([
    checksClean && changedTracked({ ...worktree, git }, written),
    listUntracked(git),
    git.read(['ls-files', '-z', '-v']),
  ]);
  if (failed(entries)) return entries;
  if (failed(untracked)) return untracked;
  // A file marked skip-worktree or assume-unchanged keeps its edits through any reset, and hides later ones.
  const hasMarks = /(?:^|\0)[^H]/.test(entries);
  if (hasMarks) {
    await remove(path.join(worktree.gitDir, 'index'));
    const again = await checkOut();
    if (again) return again;
  }
  // This list is cached as the commit's files, which the gate is about to ask for.
  const tracked = await worktree.context.cache.files(commit, () =>
    Promise.resolve(pathList(entries, 'H '.length)),
  );
  return failed(tracked)
    ? tracked
    : { tracked, untracked, isClean: !hasMarks && Array.isArray(changed) && changed.length === 0 };
}

/**
 * Lists the files that the checkout writes, which are the only ones that can count as changed after it. Returns
 * undefined if all files have to be checked.
 */
async function writtenFiles(
  git: Git,
  { head, changes }: Status,
  commit: string,
): Promise<string[] | undefined> {
  const differing = await git.list([
    'diff-tree',
    '-r',
    '-z',
    '--name-only',
    '--no-renames',
    '--ignore-submodules=none',
    head ?? '',
    commit,
    '--',
  ]);
  if (failed(differing)) return undefined;
  const files = [...differing, ...changes.map((change) => change.path)];
  const names = files.map(literal).join(' ');
  // A name that is not ASCII may not be UTF-8 either, and then cannot be an argument.
  return names.length > maxNamedLength || /[^ -~]|\.gitattributes/.test(names) ? undefined : files;
}

/** Checks out the submodules that the user has initialised. Initialising others would write to the user's config. */
export async function updateSubmodules({ context, git }: PoolWorktree, scope: Scope): Promise<Result> {
  const online = git.with({ scope, env: ownCredentials(context.options.env, false) });
  const update = ['submodule', '--quiet', 'update', '--force', '--checkout'];
  const nested = `git ${update.join(' ')} --init --recursive && git clean -ffdq`;
  for (const args of [update, ['submodule', '--quiet', 'foreach', nested]]) {
    const result = await runRemotely(online, 'the remote of a submodule', args, transferTimeoutMs);
    if (failed(result)) return result;
  }
  return undefined;
}
