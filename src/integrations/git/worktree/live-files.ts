// Stages files while a sandboxed process may still be changing them, as for the editor's list of changes. Between git's
// look at a file and its read, the process could put a link there, and git would store a file from outside.
import { constants, createWriteStream } from 'node:fs';
import { lstat, mkdir, mkdtemp, open, readlink, realpath, symlink } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Result } from '../../../model/failure.ts';
import { updateIndex } from '../git.ts';
import { onDisk, remove } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';

/** Stages copies of the files. What is not a plain file or a link at that moment keeps its entry in the index. */
export async function addCopies(
  { git, root, gitDir }: PoolWorktree,
  files: readonly string[],
): Promise<Result> {
  const [source, copies] = [
    await realpath(root),
    await realpath(await mkdtemp(path.join(gitDir, 'tflo-live-'))),
  ];
  try {
    // All folders come first, so that none is ever made below a copied link.
    for (const file of files) await mkdir(onDisk(copies, path.dirname(file)), { recursive: true });
    const copied: string[] = [];
    for (const file of files) if (await copy(onDisk(source, file), onDisk(copies, file))) copied.push(file);
    const env = { GIT_DIR: gitDir, GIT_WORK_TREE: copies };
    return await updateIndex(git.with({ cwd: copies, env }), ['--add', '--replace', '--stdin'], copied);
  } finally {
    await remove(copies);
  }
}

/** This is O_NOFOLLOW_ANY, with which macOS refuses a link anywhere in the path. */
const noLinksOnMac = 0x20000000;

async function copy(from: Buffer, to: Buffer): Promise<boolean> {
  if (await lstat(to).catch(() => undefined)) return false;
  const target = await readlink(from, 'buffer').catch(() => undefined);
  if (target) return symlink(target, to).then(() => true);
  const isMac = process.platform === 'darwin';
  const flags = constants.O_RDONLY | constants.O_NONBLOCK | (isMac ? noLinksOnMac : constants.O_NOFOLLOW);
  const handle = await open(from, flags).catch(() => undefined);
  if (!handle) return false;
  try {
    const stats = await handle.stat();
    // Linux tells which file was really opened.
    if (!stats.isFile() || !(isMac || from.equals(await readlink(`/proc/self/fd/${handle.fd}`, 'buffer'))))
      return false;
    await pipeline(
      handle.createReadStream(),
      createWriteStream(to, { flags: 'wx', mode: stats.mode & 0o777 }),
    );
    return true;
  } finally {
    await handle.close();
  }
}
