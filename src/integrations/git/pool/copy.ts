// Implements the `copy` setting: finds ignored files of the checkout, such as `.env`, and copies them into a worktree.
import { constants, copyFile, mkdir, readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import picomatch from 'picomatch';
import { failed, failure, type Failure, type Result } from '../../../model/failure.ts';
import { digest, oneLine } from '../../../support/text.ts';
import type { GitContext } from '../context.ts';
import { fileDigest, gitPath, literal, remove } from '../paths.ts';
import { dependencyFolder } from './extras.ts';
import type { PoolWorktree } from './pool-worktree.ts';

interface SplitGlob {
  /** The folder, or file, that the glob names before its first wildcard. */
  base: string;
  /** The rest of the glob. */
  glob: string;
}

const maxFiles = 10_000;

/** Lists the untracked files of the checkout that `copy` matches, relative to the repository's root. */
export async function findCopyFiles(context: GitContext): Promise<Result<string[]>> {
  const includes: SplitGlob[] = [];
  const excludes: ((file: string) => boolean)[] = [];
  for (const pattern of context.options.copy) {
    const { base: writtenBase, glob, negated } = picomatch.scan(pattern, { unescape: true });
    const base = path.posix.join(context.prefix, writtenBase, '.').replace(/^\.$/, '');
    const leadsOutside = path.win32.isAbsolute(writtenBase) || `${base}/${glob}`.split('/').includes('..');
    if (leadsOutside) return badGlob(`"${oneLine(pattern)}" in \`copy\` leads outside the repository.`);
    if (negated) excludes.push(matcher({ base, glob }));
    else if (pattern !== '') includes.push({ base, glob });
  }
  const found = (await Promise.all(includes.map((splitGlob) => walk(context.root, splitGlob)))).flat();
  if (found.length === 0) return [];
  const bases = includes.map(({ base }) => literal(base));
  const tracked = await context.git.list(['ls-files', '-z', '--', ...bases]);
  if (failed(tracked)) return tracked;
  const files = new Set(found.filter((file) => !excludes.some((matches) => matches(file))));
  for (const file of tracked) files.delete(file);
  return files.size > maxFiles ? badGlob(`\`copy\` matches more than ${maxFiles} files.`) : [...files].sort();
}

function badGlob(cause: string): Failure {
  const fix = 'In tflo.json, let `copy` name the few ignored files that the project needs, such as ".env".';
  return failure('settings', cause, fix);
}

/** A matching folder includes everything in it. */
function matcher({ base, glob }: SplitGlob): (file: string) => boolean {
  const matches = picomatch(glob ? [glob, `${glob.replace(/\/$/, '')}/**`] : '**', { dot: true });
  const basePrefix = base && `${base}/`;
  return (file) =>
    file === base ? !glob : file.startsWith(basePrefix) && matches(file.slice(basePrefix.length));
}

async function walk(root: string, splitGlob: SplitGlob): Promise<string[]> {
  const { base, glob } = splitGlob;
  const matches = matcher(splitGlob);
  const maxDepth = glob.includes('**') ? Infinity : glob.split('/').length;
  const isRealFile = async (file: string) => {
    const stats = await stat(path.join(root, file)).catch(() => undefined);
    return stats?.isFile() === true && (await gitPath(root, path.join(root, file))) !== undefined;
  };
  const visit = async (folder: string, depth: number): Promise<string[]> => {
    // A folder that cannot be read, such as a container's volume, holds nothing that could be copied.
    const entries = await readdir(path.join(root, folder), { withFileTypes: true }).catch(() => []);
    if (depth > 1 && entries.some(({ name }) => name === '.git')) return [];
    const found = entries.map(async (entry) => {
      const file = path.posix.join(folder, entry.name);
      if (entry.name === '.git') return [];
      if (!entry.isDirectory()) return matches(file) && (await isRealFile(file)) ? [file] : [];
      if (dependencyFolder.test(entry.name) && !glob.includes(entry.name)) return [];
      return depth < maxDepth || matches(file) ? visit(file, depth + 1) : [];
    });
    return (await Promise.all(found)).flat();
  };
  if (base.split('/').includes('.git') || (await gitPath(root, path.join(root, base))) === undefined)
    return [];
  return !glob && (await isRealFile(base)) ? [base] : visit(base, 1);
}

export async function digestFiles(root: string, files: readonly string[]): Promise<string> {
  const digests: string[] = [];
  for (const file of files) {
    const isInside = (await gitPath(root, path.join(root, file))) !== undefined;
    digests.push(file, isInside ? await fileDigest(path.join(root, file)) : '');
  }
  return digest(digests.join('\0'));
}

export async function copyFiles({ context, root }: PoolWorktree, files: readonly string[]): Promise<void> {
  for (const file of files) {
    const target = path.join(root, file);
    // A file below a linked folder is skipped: it would land at another path, which is not excluded from commits.
    if ((await gitPath(root, path.dirname(target))) !== path.posix.dirname(file).replace(/^\.$/, ''))
      continue;
    await mkdir(path.dirname(target), { recursive: true });
    await remove(target);
    await copyFile(path.join(context.root, file), target, constants.COPYFILE_FICLONE);
  }
}
