// Prepares a worktree in which nothing runs, so that a commit of it holds all of the work and nothing else.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import { readIfExists } from '../../../support/files.ts';
import { rawChanges } from '../output.ts';
import { parentsOf } from '../paths.ts';
import { readExtras } from '../pool/extras.ts';
import type { Site } from '../pool/site.ts';
import { readByproducts } from './byproducts.ts';
import { dropStrayLinks, moveGitFolderOut } from './nested.ts';
import { readStatus, type Status } from './status.ts';
import { untouchedFiles } from './untouched.ts';
import type { Withheld } from './withheld.ts';

/** Each round can uncover a repository inside one of the round before. */
const maxRounds = 10;

const checkedFile = ({ gitDir }: Site) => path.join(gitDir, 'checked-head');

/** The head as tflo's last commit left it. Someone else made any commit after that. */
export async function checkedHead(site: Site, start: string): Promise<string> {
  return (await readIfExists(checkedFile(site))) || start;
}

export function markChecked(site: Site, head: string): Promise<void> {
  return writeFile(checkedFile(site), head);
}

/** The status, after every nested repository has become an ordinary folder. */
export async function statusWithoutNested(
  site: Site,
  withheld: Withheld,
  start: string,
): Promise<Result<Status>> {
  let status = await readStatus(site);
  if (failed(status)) return status;
  const mayHaveLinks =
    status.head !== (await checkedHead(site, start)) || status.changes.some(({ staged }) => staged !== '.');
  const links = mayHaveLinks ? await dropStrayLinks(site, start) : [];
  if (failed(links)) return links;
  if (links.length > 0) status = await readStatus(site);
  // Git lists the files of a repository that was made in a tracked folder, and says nothing of its `.git`.
  const work = failed(status) ? [] : status.changes.filter((each) => !withheld(each.path, 'A'));
  for (const folder of new Set(work.flatMap((each) => parentsOf(each.path.replace(/\/$/, '')))))
    if (folder !== '') await moveGitFolderOut(site, folder);
  for (let round = 0; round < maxRounds && !failed(status); round++) {
    const nested = status.changes.filter(
      (change) => change.path.endsWith('/') && !withheld(change.path, 'A'),
    );
    if (nested.length === 0) break;
    for (const { path: folder } of nested) await moveGitFolderOut(site, folder);
    status = await readStatus(site);
  }
  return status;
}

/**
 * The commit before the first of an agent's own that holds a byproduct or an untouched file, if there is one.
 * Commits that are pushed, and any before a merge, cannot be made again and are not looked at.
 */
export async function lastCleanCommit(
  site: Site,
  head: string,
  start: string,
): Promise<Result<string | undefined>> {
  const { git } = site;
  const since = await checkedHead(site, start);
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
  const isByproduct = await readByproducts(site, await readExtras(site));
  let clean: string | undefined;
  for (const line of listed.split('\n')) {
    const [commit, parent, merged] = line.split(' ');
    if (!commit || !parent || merged) break;
    const raw = await git.list(['diff-tree', '-r', '-z', '--no-renames', parent, commit, '--']);
    if (failed(raw)) return raw;
    const changes = rawChanges(raw);
    const untouched = await untouchedFiles(site, changes);
    if (untouched.size > 0 || changes.some((each) => isByproduct(each.path, each.change))) clean = parent;
  }
  return clean;
}
