// Reads what a sandboxed process has left behind, without following any link that it made. The process must have ended,
// and each path must start with the real path of a folder that it could not replace.
import type { Dirent } from 'node:fs';
import { lstat, readdir, realpath } from 'node:fs/promises';
import { readBytes } from '../../../support/files.ts';

async function statWithoutLinks(file: string) {
  return (await realpath(file).catch(() => undefined)) === file ? lstat(file) : undefined;
}

export async function isPlainFile(file: string): Promise<boolean> {
  return (await statWithoutLinks(file))?.isFile() === true;
}

export async function readPlainFile(file: string, maxBytes?: number): Promise<Buffer | undefined> {
  return (await isPlainFile(file)) ? readBytes(file, maxBytes) : undefined;
}

export async function listPlainFolder(folder: string): Promise<Dirent[]> {
  return (await statWithoutLinks(folder))?.isDirectory() ? readdir(folder, { withFileTypes: true }) : [];
}
