// Finds what has changed in a worktree. `git status` is the slowest command in a large repository, so one result
// answers several questions.
import { mkdtemp, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import { ifExists, readIfExists } from '../../../support/files.ts';
import { joinWithNul, type RawChange } from '../output.ts';
import { literal, onDisk, parentsOf, remove } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { readExclusions, type IsExcluded } from './exclusions.ts';

/** The fields hold git's status letters, with a dot for no change. An untracked file is `.A`, and a conflict `UU`. */
interface Change {
  path: string;
  staged: string;
  unstaged: string;
}

export interface Status {
  /** Undefined on a branch that has no commit yet. */
  head: string | undefined;
  branch: string | undefined;
  changes: Change[];
}

/** How many words stand before the path in each kind of entry. */
const wordsBeforePath: Record<string, number> = { '1': 8, u: 10, '?': 1 };

export async function readStatus(
  worktree: PoolWorktree,
  untracked: 'all' | 'no' = 'all',
  only: readonly string[] = [],
): Promise<Result<Status>> {
  const entries = await worktree.git.list([
    ...['status', '-z', '--porcelain=v2', '--branch', '--no-ahead-behind', '--no-renames'],
    ...[`--untracked-files=${untracked}`, '--ignore-submodules=dirty'],
    ...['--', ...only.map(literal)],
  ]);
  if (failed(entries)) return entries;
  const status: Status = { head: undefined, branch: undefined, changes: [] };
  const edited: RawChange[] = [];
  for (const entry of entries) {
    const words = entry.split(' ');
    const [kind = '', lettersOrHeader = '', value = ''] = words;
    const skipped = wordsBeforePath[kind];
    if (skipped !== undefined) {
      const [staged = '.', unstaged = '.'] = { '?': '.A', u: 'UU' }[kind] ?? lettersOrHeader;
      const file = words.slice(skipped).join(' ');
      status.changes.push({ path: file, staged, unstaged });
      const [, , , , mode = '', newMode = '', , blob = ''] = words;
      if (lettersOrHeader === '.M') edited.push({ path: file, change: 'M', mode, newMode, blob });
    } else if (lettersOrHeader === 'branch.oid' && value !== '(initial)') status.head = value;
    else if (lettersOrHeader === 'branch.head' && value !== '(detached)') status.branch = value;
  }
  const falselyModified = await findFalselyModified(worktree, edited);
  return { ...status, changes: status.changes.filter(({ path }) => !falselyModified.has(path)) };
}

export function hasWork({ changes }: Status, isExcluded: IsExcluded): boolean {
  return changes.some(({ path, staged, unstaged }) =>
    [staged, unstaged].some((letter) => letter !== '.' && !isExcluded(path, letter)),
  );
}

export async function isClean(worktree: PoolWorktree): Promise<Result<boolean>> {
  const [status, isExcluded] = await Promise.all([readStatus(worktree), readExclusions(worktree)]);
  return failed(status) ? status : !hasWork(status, isExcluded);
}

/** Lists the untracked files that a commit would add. */
export async function listNewFiles({ git }: PoolWorktree, isExcluded: IsExcluded): Promise<Result<string[]>> {
  const others = await git.list(['ls-files', '-z', '--others', '--exclude-standard']);
  return failed(others) ? others : others.filter((file) => !isExcluded(file, 'A'));
}

export async function changedTracked(worktree: PoolWorktree, only?: string[]): Promise<Result<string[]>> {
  if (only?.length === 0) return [];
  const status = await readStatus(worktree, 'no', only);
  return failed(status) ? status : status.changes.map(({ path }) => path);
}

const maxFileBytes = 200 * 2 ** 20;

/**
 * Returns the changed files that are still, byte for byte, what a checkout of the earlier version would write. Git
 * calls such a file modified if it was committed with CRLF and is now marked as text, or before a filter applied to it.
 */
export async function findFalselyModified(
  worktree: PoolWorktree,
  changes: RawChange[],
): Promise<Set<string>> {
  const falselyModified = new Set<string>();
  // New attributes are meant to change how files are stored.
  if (changes.some((change) => path.posix.basename(change.path) === '.gitattributes')) return falselyModified;
  const candidates = await mayBeConverted(worktree, changes);
  if (candidates.length === 0) return falselyModified;
  const folder = await mkdtemp(path.join(worktree.gitDir, 'tflo-pristine-'));
  try {
    const git = worktree.git.with({ env: { GIT_INDEX_FILE: path.join(folder, 'index') } });
    const input = joinWithNul(candidates.map(({ mode, blob, path: file }) => `${mode} ${blob}\t${file}`));
    const copies = path.join(folder, 'files');
    // If a filter fails, its file is missing here, and counts as changed.
    void (await git
      .with({ input })
      .do(['update-index', '-z', '--index-info'], ['checkout-index', '--all', `--prefix=${copies}/`]));
    for (const { path: file } of candidates) {
      const [now, pristine] = await Promise.all([bytesOf(worktree.root, file), bytesOf(copies, file)]);
      if (pristine && now?.equals(pristine)) falselyModified.add(file);
    }
    return falselyModified;
  } finally {
    await remove(folder);
  }
}

/** Rules out most files without starting git. */
async function mayBeConverted({ context, root }: PoolWorktree, changes: RawChange[]): Promise<RawChange[]> {
  const edited = changes.filter(
    ({ change, mode, newMode }) => change === 'M' && mode === newMode && mode.startsWith('100'),
  );
  if (edited.length === 0) return [];
  const folders = new Set(['', ...edited.flatMap((change) => parentsOf(change.path))]);
  const files = [...folders].map((folder) => path.join(root, folder, '.gitattributes'));
  const attributes = (
    await Promise.all([...files, path.join(context.commonDir, 'info', 'attributes')].map(readIfExists))
  ).join('');
  if (attributes === '') return [];
  if (/filter=|\bident\b|encoding=/.test(attributes)) return edited;
  const candidates: RawChange[] = [];
  for (const change of edited)
    if ((await bytesOf(root, change.path))?.includes('\r')) candidates.push(change);
  return candidates;
}

async function bytesOf(root: string, file: string): Promise<Buffer | undefined> {
  const stats = await ifExists(stat(onDisk(root, file)));
  return stats?.isFile() && stats.size <= maxFileBytes ? ifExists(readFile(onDisk(root, file))) : undefined;
}
