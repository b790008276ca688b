// Turns a merge that git has stopped into commits, so that its conflicts can be resolved in another worktree and
// survive a crash or a move to another machine. git's own state for a merge in progress would do neither.
import { readFile } from 'node:fs/promises';
import type { Conflict, ConflictedFile } from '../../../model/conflict.ts';
import { failed, type Result } from '../../../model/failure.ts';
import type { CombineRequest } from '../../../model/ports/worktrees.ts';
import { ifExists } from '../../../support/files.ts';
import { commitFailure } from '../failures.ts';
import type { Git } from '../git.ts';
import { lockfile } from '../patch.ts';
import { literal, onDisk } from '../paths.ts';

/** Signing may wait for a passphrase, or for a touch of the key. */
const signingTimeoutMs = 20 * 60_000;

/** Commits the index as the merge of `onto` into `commit`. */
export async function commitMerge(
  git: Git,
  { commit, onto, message }: CombineRequest,
): Promise<Result<string>> {
  const tree = await git.read(['write-tree']);
  if (failed(tree)) return tree;
  const isSigning = (await git.find(['config', '--type=bool', 'commit.gpgSign'])) === 'true';
  const args = ['commit-tree', ...(isSigning ? ['--gpg-sign'] : []), '-p', commit, '-p', onto, tree];
  const input = `${message?.trim() || `Merge ${onto}`}\n`;
  const output = await git.with({ input, timeoutMs: signingTimeoutMs, mayLeaveChildren: true }).run(args);
  if (failed(output)) return output;
  return output.exitCode === 0 ? output.stdout.trim() : commitFailure(args, git.options.cwd, output);
}

/** `unmerged` is the output of `git ls-files --unmerged`: a mode, an id, a stage and a path for each version. */
export async function keepConflicts(
  git: Git,
  request: CombineRequest,
  unmerged: readonly string[],
): Promise<Result<Conflict>> {
  const modes = new Map<string, Record<string, string>>();
  for (const entry of unmerged) {
    const [, mode = '', stage = '', path = ''] = /^(\d+) \w+ (\d)\t([^]*)$/.exec(entry) ?? [];
    modes.set(path, { ...modes.get(path), [stage]: mode });
  }
  const files: ConflictedFile[] = [];
  for (const [path, byStage] of modes) files.push({ path, kind: await kindOf(git, path, byStage) });

  const onFiles = (args: string[], ...kinds: ConflictedFile['kind'][]) => {
    const paths = files.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => literal(path));
    const fromInput = [...args, '--pathspec-from-file=-', '--pathspec-file-nul'];
    return paths.length > 0 ? git.with({ input: paths.join('\0') }).do(fromInput) : undefined;
  };
  const resetTo = (commit: string) => ['reset', '--quiet', commit];
  const unresolvedTree =
    (await onFiles(['add', '--all', '--force'], 'text', 'deleted')) ??
    (await onFiles(resetTo(request.commit), 'binary')) ??
    // Markers in a lockfile would break `setup`, and its package manager is the only safe way to merge it.
    (await onFiles(resetTo(request.onto), 'lockfile')) ??
    (await git.read(['write-tree']));
  if (failed(unresolvedTree)) return unresolvedTree;
  const merge =
    (await onFiles(resetTo(request.onto), 'text', 'deleted', 'binary')) ?? (await commitMerge(git, request));
  if (failed(merge)) return merge;
  const unresolved = await git.read([
    'commit-tree',
    '--no-gpg-sign',
    '-m',
    'The conflicts',
    '-p',
    merge,
    unresolvedTree,
  ]);
  return failed(unresolved) ? unresolved : { files, merge, unresolved };
}

/** Stage 2 is the ticket's version of the file, and stage 3 is the base's. */
async function kindOf(
  git: Git,
  path: string,
  modes: Record<string, string>,
): Promise<ConflictedFile['kind']> {
  if (!Object.values(modes).every((mode) => mode.startsWith('100'))) return 'binary';
  if (modes[2] === undefined || modes[3] === undefined) return 'deleted';
  if (lockfile.test(path) || path.endsWith('.lockb')) return 'lockfile';
  const text = (await ifExists(readFile(onDisk(git.options.cwd, path), 'latin1'))) ?? '';
  // Git merges the pointer of a Git LFS file as text, but the markers then say nothing about its content.
  return /^<{7,} /m.test(text) && !text.startsWith('version https://git-lfs') ? 'text' : 'binary';
}
