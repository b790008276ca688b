// The paths of one worktree of a pool, and repairs to the git state that an agent or a crash left in it.
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { listFolder, readIfExists, writeAtomically } from '../../../support/files.ts';
import { shortId } from '../../../support/text.ts';
import { linkedGitDir } from '../../../support/worktree-pointer.ts';
import type { GitContext } from '../context.ts';
import type { Git } from '../git.ts';
import { remove } from '../paths.ts';
import { folderOfEntry, gitDirOf, type Pool } from '../repository-lock.ts';
import { outsideGit } from '../worktree/outside-git.ts';

/** A worktree's folders, which need not exist yet. */
export interface PoolWorktree {
  /** The name of the worktree's records and of its entry in the repository. It never changes. */
  name: string;
  pool: Pool;
  /** The name of its folder in `dataDir`, which changes with each ticket. */
  folder: string;
  context: GitContext;
  root: string;
  /** The project's folder in the worktree. */
  dir: string;
  gitDir: string;
  git: Git;
}

export function worktreeAt(context: GitContext, name: string, pool: Pool, folder = name): PoolWorktree {
  const root = path.join(context.dataDir, folder);
  const dir = path.join(root, context.prefix);
  // Roles in the pool `plain` read text from outsiders, so encrypted files stay encrypted there.
  const config = (pool === 'plain' ? context.cryptFilters : []).flatMap((filter) =>
    ['smudge=', 'clean=', 'required=false'].map((setting) => `filter.${filter}.${setting}`),
  );
  const gitDir = gitDirOf(context, name);
  const prepare = context.options.processes.isSandboxed ? outsideGit({ context, root, gitDir }) : undefined;
  const git = context.git.with({ cwd: root, config, prepare });
  return { context, name, pool, folder, root, dir, gitDir, git };
}

export async function hasFiles({ root }: PoolWorktree): Promise<boolean> {
  return (await listFolder(root)).length > 0;
}

/** Whether the repository has an entry for the worktree. */
export async function isRegistered({ gitDir }: PoolWorktree): Promise<boolean> {
  const parts = await Promise.all(['HEAD', 'commondir'].map((file) => readIfExists(path.join(gitDir, file))));
  return parts.every(Boolean);
}

export async function isIntact(worktree: PoolWorktree): Promise<boolean> {
  return (await hasFiles(worktree)) && isRegistered(worktree);
}

/**
 * Restores the `.git` file if an agent deleted or replaced it. Otherwise git would work on whichever repository
 * it found instead, and that could be the user's.
 */
export async function repairGitLink(worktree: PoolWorktree): Promise<void> {
  const { root, gitDir } = worktree;
  await followRename(worktree);
  const file = path.join(root, '.git');
  if ((await linkedGitDir(root)) === gitDir) return;
  await remove(file);
  await writeFile(file, `gitdir: ${gitDir}\n`);
}

/** Updates git's records of where the worktree and its submodules are, after the folder was renamed. */
async function followRename({ root, folder, gitDir }: PoolWorktree): Promise<void> {
  const recordedRoot = await folderOfEntry(gitDir);
  if (recordedRoot === undefined || recordedRoot === root) return;
  for (const submodule of await submoduleGitDirs(gitDir)) {
    const config = path.join(submodule, 'config');
    const text = await readFile(config, 'utf8');
    await writeAtomically(config, text.replaceAll(`/${path.basename(recordedRoot)}/`, `/${folder}/`));
  }
  // Git finds the folder by removing `/.git`, with a forward slash on Windows too.
  await writeAtomically(path.join(gitDir, 'gitdir'), `${root.replaceAll(path.sep, '/')}/.git\n`);
}

/** Includes nested submodules, each after its parent. */
export function submoduleGitDirs(gitDir: string): Promise<string[]> {
  const search = async (folder: string): Promise<string[]> => {
    const names = await listFolder(folder);
    if (names.includes('HEAD')) return [folder, ...(await submoduleGitDirs(folder))];
    return (await Promise.all(names.map((name) => search(path.join(folder, name))))).flat();
  };
  return search(path.join(gitDir, 'modules'));
}

const stateFiles = {
  locks: /\.lock$|^tflo-/,
  merge: /^(MERGE_|AUTO_MERGE$|SQUASH_MSG$)/,
  /** A rebase, cherry-pick, revert or bisection. Deleting its state ends it, and leaves the files. */
  sequence: /^(rebase-(merge|apply)$|sequencer$|(REBASE|CHERRY_PICK|REVERT)_HEAD$|BISECT_)/,
  settings: /^(config\.worktree|info|checked-head)$/,
};

/** Deletes these kinds of state from the worktree's git folder. Nothing may be running in it, so every lock is stale. */
export async function clearGitState(
  worktree: PoolWorktree,
  ...kinds: (keyof typeof stateFiles)[]
): Promise<void> {
  const { gitDir } = worktree;
  const found = (await listFolder(gitDir)).filter((name) =>
    kinds.some((kind) => stateFiles[kind].test(name)),
  );
  const names = [];
  for (const name of found) if (await saveAutostash(worktree, name)) names.push(name);
  await Promise.all(names.map((name) => remove(path.join(gitDir, name))));
  if (kinds.includes('locks')) await remove(path.join(gitDir, 'reftable', 'tables.list.lock'));
}

/**
 * `--autostash` keeps uncommitted work only in the state of a rebase or merge, so that work is saved on a branch.
 * Returns whether the state can be deleted.
 */
async function saveAutostash({ context, gitDir }: PoolWorktree, name: string): Promise<boolean> {
  const file = name.startsWith('rebase-') ? `${name}/autostash` : name === 'MERGE_AUTOSTASH' && name;
  const commit = file && (await readIfExists(path.join(gitDir, file)))?.trim();
  if (!commit || !/^[0-9a-f]{40,64}$/.test(commit)) return true;
  const branch = `tflo-saved-${shortId(commit)}`;
  if (await context.git.do(['update-ref', `refs/heads/${branch}`, commit])) return false;
  context.options.notify?.(
    `An unfinished rebase or merge had stashed edits. They are saved, and \`git stash apply ${branch}\` brings them back.`,
  );
  return true;
}
