// File system helpers: reads that tolerate a missing file, atomic writes, and failures for disk errors.
import { randomBytes } from 'node:crypto';
import { constants } from 'node:fs';
import { mkdir, open, readdir, realpath, rename, rm, stat, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { failure, messageOf, type Failure, type Result } from '../model/failure.ts';

/** This is far below the 256 open files that macOS allows a process by default. */
export const maxOpenFiles = 32;

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** Returns undefined if the path does not exist. Any other error still rejects. */
export async function ifExists<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export async function exists(file: string): Promise<boolean> {
  return (await ifExists(stat(file))) !== undefined;
}

export const megabyte = 2 ** 20;

/** Thrown for a file that is too large or is not a regular file. `diskFailure` turns it into a failure. */
export class RefusedFile extends Error {
  constructor(
    message: string,
    readonly fix: string,
  ) {
    super(message);
  }
}

/** Opens a file for reading, unless it is a pipe or a device, whose reading might never end. */
export async function openIfExists(file: string): Promise<{ handle: FileHandle; size: number } | undefined> {
  // Without O_NONBLOCK, opening a pipe blocks until something writes to it.
  const handle = await ifExists(open(file, constants.O_RDONLY | constants.O_NONBLOCK));
  if (!handle) return undefined;
  const stats = await handle.stat();
  if (stats.isFile()) return { handle, size: stats.size };
  await handle.close();
  const kind = stats.isDirectory() ? 'a folder' : 'a pipe or a device';
  throw new RefusedFile(`${file} is ${kind}, not a file`, 'Move it away, then try again.');
}

/** Checks the file's size before it reads any of it. */
export async function readBytes(file: string, maxBytes = 256 * megabyte): Promise<Buffer | undefined> {
  const opened = await openIfExists(file);
  try {
    if (!opened || opened.size <= maxBytes) return await opened?.handle.readFile();
    const [size, limit] = [opened.size, maxBytes].map((bytes) => Math.ceil(bytes / megabyte));
    throw new RefusedFile(
      `${file} is too large: its size is ${size} MB, and the limit is ${limit} MB`,
      'Check that it is the right file. Shorten it or move it away, then try again.',
    );
  } finally {
    await opened?.handle.close();
  }
}

export async function readIfExists(file: string): Promise<string | undefined> {
  return (await readBytes(file))?.toString();
}

export async function listFolder(folder: string): Promise<string[]> {
  return (await ifExists(readdir(folder))) ?? [];
}

/**
 * Windows will not replace or move what is open, nor a folder in which a program runs. Even a reader
 * counts, such as a virus scanner or another tflo.
 */
function isInUse(error: unknown, platform = process.platform): boolean {
  return platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY', 'ENOTEMPTY'].includes(errorCode(error) ?? '');
}

/** Retries a change for about five seconds while its file is in use. */
export async function retryIfBusy(
  change: () => Promise<void>,
  platform = process.platform,
  wait: (ms: number) => Promise<unknown> = sleep,
): Promise<void> {
  for (let waitMs = 10; ; waitMs *= 2) {
    try {
      await change();
      return;
    } catch (error) {
      if (!isInUse(error, platform) || waitMs > 3000) throw error;
    }
    await wait(waitMs);
  }
}

export function move(from: string, to: string): Promise<void> {
  return retryIfBusy(() => rename(from, to));
}

/** Removes a file, or a folder with all that is in it, if it is there. */
export function removeAll(file: string): Promise<void> {
  return retryIfBusy(() => rm(file, { recursive: true, force: true }));
}

export const temporaryBeside = (file: string) =>
  path.join(path.dirname(file), `.tflo-${randomBytes(6).toString('hex')}.tmp`);

/**
 * After a crash the file holds all of the old content or all of the new. It keeps its mode, and a
 * symbolic link stays a link. `durable: false` skips the fsyncs, for files that can be rebuilt.
 */
export async function writeAtomically(
  file: string,
  content: string | Uint8Array,
  { durable = true } = {},
): Promise<void> {
  const target = (await ifExists(realpath(file))) ?? file;
  const folder = path.dirname(target);
  await mkdir(folder, { recursive: true });
  const mode = (await ifExists(stat(target)))?.mode;
  const temporary = temporaryBeside(target);
  try {
    const handle = await open(temporary, 'wx', mode);
    try {
      await handle.writeFile(content);
      if (mode !== undefined) await handle.chmod(mode);
      if (durable) await handle.sync();
    } finally {
      await handle.close();
    }
    await move(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
  if (durable) await syncFolder(folder);
}

/** Makes a new or renamed entry survive a power cut. Windows cannot open a folder, and has no need to. */
export async function syncFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder, 'r');
  try {
    await handle.sync();
  } catch (error) {
    // Some network and container file systems cannot sync a folder.
    if (errorCode(error) !== 'EINVAL' && errorCode(error) !== 'ENOTSUP') throw error;
  } finally {
    await handle.close();
  }
}

/** Removes all but the `keep` most recently changed entries of a folder, except those that are still needed. */
export async function removeOldest(
  folder: string,
  keep: number,
  isNeeded?: (entry: string) => Promise<boolean>,
): Promise<void> {
  const files = (await listFolder(folder)).map((name) => path.join(folder, name));
  const dated = await Promise.all(
    files.map(async (file) => ({ file, atMs: (await ifExists(stat(file)))?.mtimeMs ?? 0 })),
  );
  for (const { file } of dated.sort((a, b) => b.atMs - a.atMs).slice(keep))
    if (!(await isNeeded?.(file))) await removeAll(file);
}

/** Whether `file` is `folder` or lies below it. Both must be absolute; links are not followed. */
export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** Turns a file system error into a failure. Any other error is a bug, and is thrown again. */
export function diskFailure(error: unknown): Failure {
  if (error instanceof RefusedFile) return failure('disk', `${error.message}.`, error.fix);
  if (!(error instanceof Error) || !('syscall' in error)) throw error;
  return failure('disk', `A file could not be read or written: ${messageOf(error)}.`, diskFix(error));
}

/** Wraps an async function, so that it returns a file system error as a failure instead of throwing it. */
export function catchDiskErrors<Args extends unknown[], T>(run: (...args: Args) => Promise<T>) {
  return (...args: Args): Promise<Result<T>> => run(...args).catch(diskFailure);
}

export function diskFix(error: unknown, platform = process.platform): string {
  if (errorCode(error) === 'ENOSPC' || errorCode(error) === 'EDQUOT')
    return 'Free some disk space, then try again.';
  return isInUse(error, platform)
    ? 'Close any terminal, window or program that has it open, check that you may write to it, then try again.'
    : 'Check that the path is a folder or file that you may write to, then try again.';
}
