// Copies the files in git's hook folders, so that they can be compared and restored later.
import { chmod, cp, lstat, mkdir, readFile, readlink, stat, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { ifExists, listFolder } from '../../../support/files.ts';
import { fileDigest, remove } from '../paths.ts';

const hookFileSchema = z.object({
  /** The target, if the file is a symbolic link. The other fields then describe that target. */
  link: z.string().optional(),
  mode: z.number().optional(),
  digest: z.string().optional(),
  /** In base64. Absent if the file is too large to keep. */
  content: z.string().optional(),
});
type HookFile = z.infer<typeof hookFileSchema>;

/** `files` has each file and link at or below `roots`, by its absolute path. */
export const hookFilesSchema = z.object({
  roots: z.array(z.string()),
  files: z.record(z.string(), hookFileSchema),
});
type HookFiles = z.infer<typeof hookFilesSchema>;

const maxDepth = 3;
const maxFolderEntries = 1000;
const maxKeptBytes = 50 * 2 ** 20;

export async function readHookFiles(roots: string[]): Promise<HookFiles> {
  const files: HookFiles['files'] = {};
  async function add(file: string, depth: number): Promise<void> {
    const { found, isFolder } = await readHookFile(file);
    if (found) files[file] = found;
    const names = isFolder && depth < maxDepth ? await listFolder(file) : [];
    const hooks = names.filter((name) => !name.endsWith('.sample') && name !== '__pycache__').sort();
    // Entries past the limit are not read. Their count is stored under the name `*`, so that a new one is noticed.
    if (hooks.length > maxFolderEntries) files[path.join(file, '*')] = { digest: String(hooks.length) };
    for (const name of hooks.slice(0, maxFolderEntries)) await add(path.join(file, name), depth + 1);
  }
  for (const root of roots) await add(root, 0);
  return { roots, files };
}

async function readHookFile(file: string): Promise<{ found?: HookFile; isFolder?: boolean }> {
  const linkStats = await ifExists(lstat(file));
  const link = linkStats?.isSymbolicLink() ? await readlink(file) : undefined;
  const stats = link === undefined ? linkStats : await stat(file).catch(() => undefined);
  if (!stats?.isFile())
    return { found: link === undefined ? undefined : { link }, isFolder: stats?.isDirectory() };
  const content = stats.size > maxKeptBytes ? undefined : await readFile(file, 'base64');
  return { found: { link, mode: stats.mode & 0o777, digest: await fileDigest(file), content } };
}

function isSame(a: HookFile | undefined, b: HookFile | undefined): boolean {
  return a?.link === b?.link && a?.mode === b?.mode && a?.digest === b?.digest;
}

/** The result is sorted, so that a folder comes before its contents. */
export async function changedHookFiles({ roots, files }: HookFiles): Promise<string[]> {
  const now = (await readHookFiles(roots)).files;
  return Object.keys({ ...files, ...now })
    .filter((file) => !isSame(files[file], now[file]))
    .sort();
}

/** Whatever is replaced or deleted is first copied into `backupFolder`. */
export async function restoreHookFiles(before: HookFiles, backupFolder: string): Promise<void> {
  for (const [index, file] of (await changedHookFiles(before)).entries()) {
    // The file is read again, since restoring a link to a folder also changes what is below it.
    const [original, { found: now }] = [before.files[file], await readHookFile(file)];
    if (isSame(original, now)) continue;
    const copy = path.join(backupFolder, `${index + 1}-${path.basename(file)}`);
    if (await ifExists(lstat(file)))
      await cp(file, copy, { recursive: true, dereference: now?.digest !== undefined });
    if (original?.link === undefined || original.link !== now?.link) await remove(file);
    if (!original) continue;
    await mkdir(path.dirname(file), { recursive: true });
    if (original.link !== undefined && original.link !== now?.link) await symlink(original.link, file);
    // A hook that was too large to copy stays removed.
    if (original.content === undefined) continue;
    await writeFile(file, original.content, 'base64');
    await chmod(file, original.mode ?? 0o755);
  }
}
