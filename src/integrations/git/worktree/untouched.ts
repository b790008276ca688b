// Finds files that git calls modified although nobody edited them. That happens to a file that was committed with
// CRLF and is now marked as text, or that was committed before a filter such as LFS applied to it.
import { mkdtemp, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { ifExists, readIfExists } from '../../../support/files.ts';
import { joinWithNul, type RawChange } from '../output.ts';
import { onDisk, parentsOf, remove } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';

const maxFileBytes = 200 * 2 ** 20;

/** Returns the changed files that are still, byte for byte, what a checkout of the earlier version would write. */
export async function untouchedFiles(
  worktree: PoolWorktree,
  changes: readonly RawChange[],
): Promise<Set<string>> {
  const untouched = new Set<string>();
  // New attributes are meant to change how files are stored.
  if (changes.some((change) => path.posix.basename(change.path) === '.gitattributes')) return untouched;
  const suspects = await mayBeConverted(worktree, changes);
  if (suspects.length === 0) return untouched;
  const folder = await mkdtemp(path.join(worktree.gitDir, 'tflo-pristine-'));
  try {
    const git = worktree.git.with({ env: { GIT_INDEX_FILE: path.join(folder, 'index') } });
    const input = joinWithNul(suspects.map(({ mode, blob, path: file }) => `${mode} ${blob}\t${file}`));
    const copies = path.join(folder, 'files');
    // If a filter fails, its file is missing here, and counts as changed.
    void (await git
      .with({ input })
      .do(['update-index', '-z', '--index-info'], ['checkout-index', '--all', `--prefix=${copies}/`]));
    for (const { path: file } of suspects) {
      const [now, pristine] = await Promise.all([bytesOf(worktree.root, file), bytesOf(copies, file)]);
      if (pristine && now?.equals(pristine)) untouched.add(file);
    }
    return untouched;
  } finally {
    await remove(folder);
  }
}

/** Rules out most files without starting git. */
async function mayBeConverted(
  { context, root }: PoolWorktree,
  changes: readonly RawChange[],
): Promise<RawChange[]> {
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
  const suspects: RawChange[] = [];
  for (const change of edited) if ((await bytesOf(root, change.path))?.includes('\r')) suspects.push(change);
  return suspects;
}

async function bytesOf(root: string, file: string): Promise<Buffer | undefined> {
  const stats = await ifExists(stat(onDisk(root, file)));
  return stats?.isFile() && stats.size <= maxFileBytes ? ifExists(readFile(onDisk(root, file))) : undefined;
}
