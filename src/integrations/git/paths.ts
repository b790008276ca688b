// Helpers for paths in the form that git prints them, and for the files behind them.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, mkdtemp, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { ifExists, isInside, move, readIfExists } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { followLinks } from '../../support/paths.ts';
import type { GitContext } from './context.ts';
import { toBytes } from './output.ts';

/** Converts a path to git's form: relative to `root`, with forward slashes. Returns undefined if it is outside. */
export async function gitPath(root: string, file: string): Promise<string | undefined> {
  const real = await followLinks(file);
  return isInside(root, real) ? path.relative(root, real).split(path.sep).join('/') : undefined;
}

/** A pathspec in which `*`, `[` and a leading `:` are just characters. */
export function literal(file: string): string {
  return `:(top,literal)${file}`;
}

/** Paths of this total length fit on any command line. */
const maxPathArgsLength = 4000;

/** A name that is not ASCII may not be UTF-8 either, and then cannot be an argument. */
export function fitOnCommandLine(files: readonly string[]): boolean {
  const names = files.map(literal).join(' ');
  return names.length <= maxPathArgsLength && !/[^ -~]/.test(names);
}

/** `a/b/c` gives `a` and `a/b`. */
export function parentsOf(file: string): string[] {
  const parts = file.split('/');
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/'));
}

export function isAtOrBelow(folders: ReadonlySet<string>, file: string): boolean {
  return folders.has(file) || parentsOf(file).some((parent) => folders.has(parent));
}

/** Converts a path that git printed to a form that the file system accepts, whatever its encoding. */
export function onDisk(root: string, file: string): Buffer {
  return toBytes(path.join(root, file));
}

export function remove(file: string | Buffer): Promise<void> {
  return rm(file, { recursive: true, force: true, maxRetries: 3 });
}

/** Returns an empty digest for anything but a file, since reading a pipe or a device might never end. */
export async function fileDigest(file: string): Promise<string> {
  if (!(await ifExists(stat(file)))?.isFile()) return '';
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

/** Holds work that cannot be saved on a branch, such as a nested repository. */
export const savedFolder = ({ dataDir }: GitContext) => path.join(dataDir, 'saved');

/** Returns the new path. */
export async function moveToSaved(
  context: GitContext,
  file: string,
  name = path.basename(file),
): Promise<string> {
  await mkdir(savedFolder(context), { recursive: true });
  const savedPath = path.join(await mkdtemp(path.join(savedFolder(context), 'files-')), name);
  await move(file, savedPath);
  return savedPath;
}

/** Returns undefined if the file is missing or damaged. */
export async function readJsonFile<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
  return parseJson(await readIfExists(file), schema);
}
