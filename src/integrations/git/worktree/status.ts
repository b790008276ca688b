// Parses `git status`. It is the slowest command in a large repository, so one result answers several questions.
import { failed, type Result } from '../../../model/failure.ts';
import type { RawChange } from '../output.ts';
import { literal } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { readExclusions, type IsExcluded } from './exclusions.ts';
import { untouchedFiles } from './untouched.ts';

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
const wordsBefore: Record<string, number> = { '1': 8, u: 10, '?': 1 };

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
    const [kind = '', what = '', value = ''] = words;
    const skipped = wordsBefore[kind];
    if (skipped !== undefined) {
      const [staged = '.', unstaged = '.'] = { '?': '.A', u: 'UU' }[kind] ?? what;
      const path = words.slice(skipped).join(' ');
      status.changes.push({ path, staged, unstaged });
      const [, , , , mode = '', newMode = '', , blob = ''] = words;
      if (what === '.M') edited.push({ path, change: 'M', mode, newMode, blob });
    } else if (what === 'branch.oid' && value !== '(initial)') status.head = value;
    else if (what === 'branch.head' && value !== '(detached)') status.branch = value;
  }
  const untouched = await untouchedFiles(worktree, edited);
  return { ...status, changes: status.changes.filter(({ path }) => !untouched.has(path)) };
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

export async function changedTracked(
  worktree: PoolWorktree,
  only?: readonly string[],
): Promise<Result<string[]>> {
  if (only?.length === 0) return [];
  const status = await readStatus(worktree, 'no', only);
  return failed(status) ? status : status.changes.map(({ path }) => path);
}
