import { randomBytes } from 'node:crypto';
import { copyFile, rmdir, stat, utimes } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { Snapshot } from '../../../model/ports/worktrees.ts';
import { ifExists } from '../../../support/files.ts';
import { findCommit, noCommit } from '../branches.ts';
import { treeOf } from '../history.ts';
import { onDisk, parentsOf, remove } from '../paths.ts';
import type { Lease } from '../pool/leases.ts';
import { forget, type Site } from '../pool/site.ts';
import { moveHead, readHead, settle } from './head.ts';
import { followMovedSubmodules } from './moved-submodules.ts';
import { moveNestedOut } from './nested.ts';
import { stageAll } from './stage.ts';
import { hasWork, readStatus, type Status } from './status.ts';
import { readWithheld, type Withheld } from './withheld.ts';

/** Each round can uncover files that a `.gitignore` deleted in the round before had hidden. */
const maxRounds = 10;

export async function snapshot(
  site: Site,
  lease: Pick<Lease, 'branch' | 'commit'>,
): Promise<Result<Snapshot>> {
  const [status, withheld] = await Promise.all([
    readStatus(site),
    readWithheld(site),
    // Most likely it is this one, and git can say so meanwhile.
    treeOf(site.context, lease.commit),
  ]);
  if (failed(status)) return status;
  const head = status.head ?? (await readHead(site, lease));
  const isAtHead = status.head !== undefined && !hasWork(status, withheld);
  const tree = await (isAtHead ? treeOf(site.context, head) : writeTree(site, status, withheld, head));
  return failed(tree) ? tree : { head, tree };
}

/** Stages into a copy of the index, so that nothing changes for whoever works here. */
async function writeTree(
  site: Site,
  status: Status,
  withheld: Withheld,
  head: string,
): Promise<Result<string>> {
  const index = path.join(site.gitDir, `tflo-index-${randomBytes(4).toString('hex')}`);
  const git = site.git.with({ env: { GIT_INDEX_FILE: index } });
  try {
    await copyIndex(site, index);
    const staged = await stageAll({ ...site, git }, status, withheld, head);
    return failed(staged) ? staged : await git.read(['write-tree']);
  } finally {
    await remove(index);
  }
}

async function copyIndex({ gitDir }: Site, copy: string): Promise<void> {
  const index = path.join(gitDir, 'index');
  const stats = await ifExists(stat(index));
  if (!stats) return;
  await copyFile(index, copy);
  // Git rereads the files that are as young as the index. A younger copy would hide their edits.
  await utimes(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
}

/** Safe to repeat after a crash: every step goes to the snapshot from wherever things stand. */
export async function restore(site: Site, lease: Lease, moment: Snapshot): Promise<Result> {
  const { git } = site;
  const [head, tree] = await Promise.all([
    findCommit(git, moment.head),
    git.find(['rev-parse', '--verify', '--quiet', '--end-of-options', `${moment.tree}^{tree}`]),
  ]);
  if (head === undefined) return noCommit(moment.head);
  if (tree === undefined) {
    const cause = `Git no longer has the earlier state of the files in ${site.root}.`;
    return failure('missing', cause, 'Put the files right by hand, then run `tflo resume`.');
  }
  await settle(site, lease);
  await forget(site, 'merge');
  // Not `read-tree -u`, which would delete a copied file that the agent has staged.
  return (
    (await moveHead(site, lease, head)) ??
    (await git.do(['read-tree', '--reset', tree], ['checkout-index', '--all', '--force', '-u'])) ??
    (await deleteNewFiles(site)) ??
    (await git.do(['read-tree', '--reset', head])) ??
    followMovedSubmodules(site, lease.commit)
  );
}

async function deleteNewFiles(site: Site): Promise<Result> {
  const withheld = await readWithheld(site);
  for (let round = 0; round < maxRounds; round++) {
    const others = await site.git.list(['ls-files', '-z', '--others', '--exclude-standard']);
    if (failed(others)) return others;
    const files = others.filter((file) => !withheld(file, 'A'));
    if (files.length === 0) break;
    for (const folder of files.filter((file) => file.endsWith('/'))) await moveNestedOut(site, folder);
    await Promise.all(files.map((file) => remove(onDisk(site.root, file))));
    const folders = [...new Set(files.flatMap(parentsOf))].filter((folder) => folder !== site.context.prefix);
    // Deepest first. One that still holds something refuses, as it should.
    for (const folder of folders.sort().reverse())
      await rmdir(onDisk(site.root, folder)).catch(() => undefined);
  }
  return undefined;
}
