// Creates, finds and deletes local branches. A holder is whoever has leased a worktree, usually a ticket.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type { Scope } from '../../model/ports/processes.ts';
import { exists, ifExists } from '../../support/files.ts';
import { digest, oneLine } from '../../support/text.ts';
import type { GitContext } from './context.ts';
import type { Git } from './git.ts';
import { remove } from './paths.ts';
import { changeWorktreeEntry, gitDirOf, withRepositoryLock, worktreeNameIn } from './repository-lock.ts';

/** These are the rules of `git check-ref-format --branch`, applied without starting git. */
const invalidBranchName = /^$|^(HEAD|@)$|^[-/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[/.]$/u;

export function checkBranchName(branch: string): Result {
  if (!invalidBranchName.test(branch)) return undefined;
  const cause = `Git does not allow "${oneLine(branch)}" as the name of a branch.`;
  return failure('settings', cause, 'Use letters, digits, `-` and `/`, and begin with a letter or a digit.');
}

export function findCommit(git: Git, name: string): Promise<string | undefined> {
  return git.find(['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]);
}

/** Resolves a name to a full commit id, which no command can mistake for an option. A full id is returned unchecked. */
export async function commitId(git: Git, name: string): Promise<Result<string>> {
  if (/^(?!0+$)([0-9a-f]{40}|[0-9a-f]{64})$/.test(name)) return name;
  return (await findCommit(git, name)) ?? noCommit(name);
}

export async function commitIds(git: Git, names: readonly string[]): Promise<Result<string[]>> {
  const ids = await Promise.all(names.map((name) => commitId(git, name)));
  return ids.find(failed) ?? ids.filter((id) => typeof id === 'string');
}

export function noCommit(name: string): Failure {
  const cause = `The repository has no commit "${oneLine(name)}".`;
  return failure('missing', cause, 'Check the name, or run `git fetch` to get the commit.');
}

export function branchHead(git: Git, branch: string): Promise<string | undefined> {
  return git.find(['show-ref', '--verify', '--hash', `refs/heads/${branch}`]);
}

export async function currentBranch(git: Git): Promise<string | undefined> {
  return (await git.find(['symbolic-ref', '--quiet', 'HEAD']))?.replace(/^refs\/heads\//, '');
}

/** Fails if a worktree other than `ownRoot` has the branch checked out. The caller must hold the repository lock. */
export async function checkNotInUse(context: GitContext, branch: string, ownRoot?: string): Promise<Result> {
  const ref = `refs/heads/${branch}`;
  const listed = await context.git.read(['for-each-ref', '--format=%(refname) %(worktreepath)', ref]);
  if (failed(listed)) return listed;
  const folder = listed.startsWith(`${ref} `) ? listed.slice(ref.length + 1) : '';
  if (folder === '' || path.resolve(folder) === ownRoot) return undefined;
  const name = await worktreeNameIn(context, path.resolve(folder));
  // After TFLO_HOME is deleted, git still lists the worktrees that were in it.
  if (name !== undefined && path.resolve(folder, '..') === context.dataDir && !(await exists(folder))) {
    return changeWorktreeEntry(context, name, () => remove(gitDirOf(context, name)).then(() => undefined));
  }
  const cause = `The branch ${branch} is checked out in ${folder}.`;
  const isUnderOtherHome = name !== undefined && path.resolve(folder, '..') !== context.dataDir;
  const fix = isUnderOtherHome
    ? `That worktree was made with another TFLO_HOME. Set it to ${path.resolve(folder, '../../..')}, then try again.`
    : 'Switch that checkout to another branch, then try again.';
  return failure('refused', cause, fix);
}

export function deleteBranch(context: GitContext, branch: string, commit: string): Promise<Result> {
  const { git } = context;
  return withRepositoryLock(context, async () => {
    const head = await branchHead(git, branch);
    if (head === undefined) return undefined;
    if (head !== (await commitId(git, commit))) {
      const cause = `The branch ${branch} has moved, so tflo kept it.`;
      return failure('refused', cause, `If you do not need it, run \`git branch -D ${branch}\`.`);
    }
    const inUseFailure = await checkNotInUse(context, branch);
    return inUseFailure ?? git.do(['update-ref', '--no-deref', '-d', `refs/heads/${branch}`, head]);
  });
}

export function advanceBranch(
  context: GitContext,
  branch: string,
  commit: string,
  replaced: string,
): Promise<Result> {
  const { git } = context;
  return withRepositoryLock(context, async () => {
    const head = await branchHead(git, branch);
    if (head === commit) return undefined;
    const lost =
      head === undefined
        ? ''
        : await git.read(['rev-list', '--max-count=1', head, '--not', commit, replaced, '--']);
    if (failed(lost)) return lost;
    if (lost !== '')
      return failure(
        'refused',
        `The branch ${branch} has gained commits meanwhile, and tflo never overwrites those.`,
        `Run \`git merge ${branch}\` in the ticket's worktree, and then \`tflo resume\`.`,
      );
    return (
      (await checkNotInUse(context, branch)) ??
      git.do([
        'update-ref',
        '--no-deref',
        '-m',
        'tflo: follow-up',
        `refs/heads/${branch}`,
        commit,
        head ?? '',
      ])
    );
  });
}

/**
 * Creates the branch, or finds the one that this holder created earlier, and returns its head. The caller must
 * hold the repository lock. `ownRoot` is the holder's worktree, if its lease shows that it made the branch.
 */
export async function ensureBranch(
  context: GitContext,
  { branch, commit, holder, scope }: { branch: string; commit: string; holder: string; scope: Scope },
  ownRoot: string | undefined,
): Promise<Result<string>> {
  const git = context.git.with({ scope });
  // This message marks the branch as the holder's. Git writes it together with the branch, so a crash cannot
  // separate them.
  const mark = `tflo: made for ${digest(holder)}`;
  const create = () =>
    git.do(['update-ref', '--create-reflog', '-m', mark, `refs/heads/${branch}`, commit, '']);
  const createFailure = await create();
  if (createFailure === undefined || createFailure.kind === 'cancelled') return createFailure ?? commit;
  const head = await branchHead(context.git, branch);
  if (head !== undefined && ownRoot === undefined && !(await hasMark(context.git, branch, mark))) {
    const cause = `A branch named ${branch} exists already, and tflo did not make it for this ticket.`;
    return failure('refused', cause, `Rename it (\`git branch -m ${branch} NEW-NAME\`), then try again.`);
  }
  await unlockBranch(context, branch);
  if (head !== undefined) return (await checkNotInUse(context, branch, ownRoot)) ?? head;
  if ((await findCommit(context.git, commit)) === undefined) return noCommit(commit);
  return (await create()) ?? commit;
}

async function hasMark(git: Git, branch: string, mark: string): Promise<boolean> {
  const options = ['--walk-reflogs', '--no-show-signature', '--format=%gs'];
  const log = await git.find(['log', ...options, `refs/heads/${branch}`, '--']);
  return log?.split('\n').includes(mark) ?? false;
}

/** Deletes a stale lock file. This is safe only for a holder's own branch, after its processes have stopped. */
export async function unlockBranch({ commonDir }: GitContext, branch: string): Promise<void> {
  if (failed(checkBranchName(branch))) return;
  await ifExists(rm(path.join(commonDir, 'refs', 'heads', `${branch}.lock`)));
}
