// Computes a digest of a change that stays the same after a clean rebase.
import { createHash } from 'node:crypto';
import { mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import { commitId } from './branches.ts';
import type { GitContext } from './context.ts';
import { diff, filePatches, type FilePatch } from './diff.ts';
import { toBytes } from './output.ts';
import { remove } from './paths.ts';

const options = [
  '--patch',
  '--full-index',
  '--unified=3',
  '--indent-heuristic',
  '--submodule=short',
  '-l1000',
];

/** An approval is tied to this digest, so it is a full SHA-256. `git patch-id` would ignore whitespace. */
export async function diffId(context: GitContext, base: string, commit: string): Promise<Result<string>> {
  const [from, to] = await Promise.all([commitId(context.git, base), commitId(context.git, commit)]);
  if (failed(from)) return from;
  if (failed(to)) return to;
  await mkdir(context.dataDir, { recursive: true });
  // Git runs in an empty folder without an index, so that no `.gitattributes` affects what counts as binary.
  const cwd = await mkdtemp(path.join(context.dataDir, 'diff-'));
  const none = path.join(cwd, 'none');
  const git = context.git.with({
    cwd,
    env: { GIT_DIR: context.commonDir, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: none, GIT_ATTR_NOSYSTEM: '1' },
    config: [`core.attributesFile=${none}`, 'diff.suppressBlankEmpty=false'],
  });
  const patch = await diff(git, from, to, options).finally(() => remove(cwd));
  if (failed(patch)) return patch;
  const hash = createHash('sha256');
  for (const file of filePatches(patch)) hash.update(toBytes(`${stableLines(file).join('\n')}\n`));
  return hash.digest('hex');
}

/** Drops line numbers and blob ids, which a rebase changes. A binary file has no lines, so it keeps its ids. */
function stableLines({ header, hunks }: FilePatch): string[] {
  const lines = header.split('\n');
  const isBinary = lines.some((line) => line.startsWith('Binary files '));
  return [
    ...lines.filter((line) => isBinary || !/^(similarity )?index /.test(line)),
    ...hunks.split('\n').map((line) => (line.startsWith('@@ ') ? '@@' : line)),
  ];
}
