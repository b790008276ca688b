import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { listFolder, readIfExists, writeAtomically } from '../../../support/files.ts';
import { shortId } from '../../../support/text.ts';
import { linkedGitDir } from '../../../support/worktree-pointer.ts';
import type { Context } from '../context.ts';
import type { Git } from '../git.ts';
import { remove } from '../paths.ts';
import { folderOfEntry, gitDirOf } from '../shared-files.ts';
import type { Place } from './leases.ts';

/** Where one worktree of a pool lives. None of it need exist. */
export interface Site extends Place {
  context: Context;
  root: string;
  /** The project's folder in it. */
  dir: string;
  gitDir: string;
  git: Git;
}

export function siteOf(context: Context, { name, pool, folder }: Place): Site {
  const root = path.join(context.store, folder);
  const dir = path.join(root, context.prefix);
  // The roles that work in a plain worktree read outsiders' text, so encrypted files stay encrypted there.
  const config = (pool === 'plain' ? context.cryptFilters : []).flatMap((filter) =>
    ['smudge=', 'clean=', 'required=false'].map((setting) => `filter.${filter}.${setting}`),
  );
  return {
    context,
    name,
    pool,
    folder,
    root,
    dir,
    gitDir: gitDirOf(context, name),
    git: context.git.with({ cwd: root, config }),
  };
}

export async function hasFiles({ root }: Site): Promise<boolean> {
  return (await listFolder(root)).length > 0;
}

/** Whether the repository knows the worktree. */
export async function hasEntry({ gitDir }: Site): Promise<boolean> {
  const parts = await Promise.all(['HEAD', 'commondir'].map((file) => readIfExists(path.join(gitDir, file))));
  return parts.every(Boolean);
}

/**
 * Puts back the `.git` file if an agent deleted or replaced it. Without it, git would work on whichever
 * repository it found instead, and that could be the person's.
 */
export async function relink(site: Site): Promise<void> {
  const { root, gitDir } = site;
  await followRename(site);
  const file = path.join(root, '.git');
  if ((await linkedGitDir(root)) === gitDir) return;
  await remove(file);
  await writeFile(file, `gitdir: ${gitDir}\n`);
}

/** Git records where a worktree's folder is, and where each of its submodules is. */
async function followRename({ root, folder, gitDir }: Site): Promise<void> {
  const recorded = await folderOfEntry(gitDir);
  if (recorded === undefined || recorded === root) return;
  for (const config of await submoduleConfigs(path.join(gitDir, 'modules'))) {
    const text = await readFile(config, 'utf8');
    await writeAtomically(config, text.replaceAll(`/${path.basename(recorded)}/`, `/${folder}/`));
  }
  // Git finds the folder by taking off `/.git`, with that slash on Windows too.
  await writeAtomically(path.join(gitDir, 'gitdir'), `${root.replaceAll(path.sep, '/')}/.git\n`);
}

async function submoduleConfigs(folder: string): Promise<string[]> {
  const names = await listFolder(folder);
  if (names.includes('HEAD'))
    return [path.join(folder, 'config'), ...(await submoduleConfigs(path.join(folder, 'modules')))];
  return (await Promise.all(names.map((name) => submoduleConfigs(path.join(folder, name))))).flat();
}

const leftovers = {
  locks: /\.lock$|^tflo-/,
  merge: /^(MERGE_|AUTO_MERGE$|SQUASH_MSG$)/,
  /** A rebase, cherry-pick, revert or bisection. Deleting its state ends it, and leaves the files. */
  sequence: /^(rebase-(merge|apply)$|sequencer$|(REBASE|CHERRY_PICK|REVERT)_HEAD$|BISECT_)/,
  settings: /^(config\.worktree|info|checked-head)$/,
};

/** Only for a worktree in which nothing runs: then every lock in its own git folder is stale. */
export async function forget(site: Site, ...kinds: (keyof typeof leftovers)[]): Promise<void> {
  const { gitDir } = site;
  const found = (await listFolder(gitDir)).filter((name) => kinds.some((kind) => leftovers[kind].test(name)));
  const names = [];
  for (const name of found) if (await saveAutostash(site, name)) names.push(name);
  await Promise.all(names.map((name) => remove(path.join(gitDir, name))));
  if (kinds.includes('locks')) await remove(path.join(gitDir, 'reftable', 'tables.list.lock'));
}

/** `--autostash` keeps uncommitted work in a rebase's or a merge's state alone. Says whether that may go. */
async function saveAutostash({ context, gitDir }: Site, name: string): Promise<boolean> {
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
