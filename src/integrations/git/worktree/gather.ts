// Prepares a worktree for a commit that holds all of the work and nothing else. It deals with nested
// repositories, and with commits that an agent made itself.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import { readIfExists } from '../../../support/files.ts';
import { rawChanges } from '../output.ts';
import { parentsOf } from '../paths.ts';
import { readExtras } from '../pool/extras.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { readByproducts, type IsExcluded } from './exclusions.ts';
import { moveGitFolderOut, unstageNestedLinks } from './nested.ts';
import { readStatus, type Status } from './status.ts';
import { untouchedFiles } from './untouched.ts';

/** Each round can uncover a repository inside one from the round before. */
const maxRounds = 10;

const checkedFile = ({ gitDir }: PoolWorktree) => path.join(gitDir, 'checked-head');

/** Returns the head as tflo's last commit left it. Any later commit was made by someone else. */
async function checkedHead(worktree: PoolWorktree, start: string): Promise<string> {
  return (await readIfExists(checkedFile(worktree))) || start;
}

export function markChecked(worktree: PoolWorktree, head: string): Promise<void> {
  return writeFile(checkedFile(worktree), head);
}

/** Turns every nested repository into an ordinary folder, and returns the status. */
export async function statusWithoutNested(
  worktree: PoolWorktree,
  isExcluded: IsExcluded,
  start: string,
): Promise<Result<Status>> {
  let status = await readStatus(worktree);
  if (failed(status)) return status;
  const mayHaveLinks =
    status.head !== (await checkedHead(worktree, start)) ||
    status.changes.some(({ staged }) => staged !== '.');
  const links = mayHaveLinks ? await unstageNestedLinks(worktree, start) : [];
  if (failed(links)) return links;
  if (links.length > 0) status = await readStatus(worktree);
  // Git lists the files of a repository that was made in a tracked folder, and says nothing of its `.git`.
  const work = failed(status) ? [] : status.changes.filter((each) => !isExcluded(each.path, 'A'));
  for (const folder of new Set(work.flatMap((each) => parentsOf(each.path.replace(/\/$/, '')))))
    if (folder !== '') await moveGitFolderOut(worktree, folder);
  for (let round = 0; round < maxRounds && !failed(status); round++) {
    const nested = status.changes.filter(
      (change) => change.path.endsWith('/') && !isExcluded(change.path, 'A'),
    );
    if (nested.length === 0) break;
    for (const { path: folder } of nested) await moveGitFolderOut(worktree, folder);
    status = await readStatus(worktree);
  }
  return status;
}

/**
 * If one of an agent's own commits holds a byproduct or an unedited file, this returns the parent of the first such
 * commit, from which the work is committed again. Pushed commits, and those before a merge, cannot be rewritten.
 */
export async function lastCleanCommit(
  worktree: PoolWorktree,
  head: string,
  start: string,
): Promise<Result<string | undefined>> {
  const { git } = worktree;
  const since = await checkedHead(worktree, start);
  if (head === since) return undefined;
  const listed = await git.read([
    'rev-list',
    '--first-parent',
    '--parents',
    '--ignore-missing',
    head,
    '--not',
    since,
    start,
    '--remotes',
    '--',
  ]);
  if (failed(listed)) return listed;
  const isByproduct = await readByproducts(worktree, await readExtras(worktree));
  let clean: string | undefined;
  for (const line of listed.split('\n')) {
    const [commit, parent, merged] = line.split(' ');
    if (!commit || !parent || merged) break;
    const raw = await git.list(['diff-tree', '-r', '-z', '--no-renames', parent, commit, '--']);
    if (failed(raw)) return raw;
    const changes = rawChanges(raw);
    const untouched = await untouchedFiles(worktree, changes);
    if (untouched.size > 0 || changes.some((each) => isByproduct(each.path, each.change))) clean = parent;
  }
  return clean;
}
