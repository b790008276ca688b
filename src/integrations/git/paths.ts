import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { ifExists, isInside } from '../../support/files.ts';
import { followLinks } from '../../support/links.ts';
import { toBytes } from './output.ts';

/** The path as git names it: from `root`, with forward slashes. Undefined if it lies outside. */
export async function gitPath(root: string, file: string): Promise<string | undefined> {
  const real = await followLinks(file);
  return isInside(root, real) ? path.relative(root, real).split(path.sep).join('/') : undefined;
}

/** A pathspec in which `*`, `[` and a leading `:` are just characters. */
export function literal(file: string): string {
  return `:(top,literal)${file}`;
}

/** `a/b/c` gives `a` and `a/b`. */
export function parentsOf(file: string): string[] {
  const parts = file.split('/');
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/'));
}

export function isAtOrBelow(folders: ReadonlySet<string>, file: string): boolean {
  return folders.has(file) || parentsOf(file).some((parent) => folders.has(parent));
}

/** A path that git printed, in the form that the file system takes whatever its encoding. */
export function onDisk(root: string, file: string): Buffer {
  return toBytes(path.join(root, file));
}

export function remove(file: string | Buffer): Promise<void> {
  return rm(file, { recursive: true, force: true, maxRetries: 3 });
}

/** Empty for what is not a file, since reading a pipe or a device might never end. */
export async function fileDigest(file: string): Promise<string> {
  if (!(await ifExists(stat(file)))?.isFile()) return '';
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
