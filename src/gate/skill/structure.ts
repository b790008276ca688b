// Checks that a folder on disk is a well-formed Agent Skill.
import type { Dirent } from 'node:fs';
import { lstat, opendir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { diskFailure, ifExists } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';
import { isMarkdown, linksIn, pathOfTarget, resolveLink, whyUnreadable } from '../markdown.ts';
import { manifest, manifestProblems } from './manifest.ts';

export interface Fault {
  /** Relative to the skill's folder. The folder itself is `.`. */
  file: string;
  line?: number;
  /** A whole sentence that names the file. */
  problem: string;
}

const maxPageBytes = 5 * 1024 * 1024;

const problemByKind: Partial<Record<Entry['kind'], string>> = {
  link: 'is a symbolic link, which a skill must not have: put the thing itself there',
  other: 'is neither a file nor a folder: remove it',
};

export async function structureFaults(dir: string): Promise<Fault[]> {
  const folder = path.resolve(dir);
  const faultOf = (what: string) => [{ file: '.', problem: `The folder ${path.basename(folder)} ${what}` }];
  try {
    const found = await ifExists(lstat(folder));
    if (found?.isSymbolicLink()) return faultOf('is a symbolic link, and must be a real folder.');
    if (!found?.isDirectory()) return faultOf(`does not exist: make it, with a ${manifest} in it.`);
    const entries = await walk(folder);
    return entries
      ? await faultsAmong(entries, folder)
      : faultOf(`holds more than ${maxEntries} files and folders, too many for a skill.`);
  } catch (error) {
    return faultOf(`could not be checked. ${diskFailure(error).cause}`);
  }
}

async function faultsAmong(entries: readonly Entry[], folder: string): Promise<Fault[]> {
  const faults: Fault[] = entries.flatMap(({ file, kind }) =>
    problemByKind[kind] ? [{ file, problem: `${file} ${problemByKind[kind]}.` }] : [],
  );
  // Links are looked up in this listing and not on disk, so that letter case matters on every system.
  const present = new Set(['', ...entries.map(({ file }) => file)]);
  if (!entries.some(({ file, kind }) => file === manifest && kind !== 'folder'))
    faults.push({ file: manifest, problem: `${manifest} is missing from the top of the skill's folder.` });

  for (const { file } of entries.filter((entry) => entry.kind === 'file' && isMarkdown(entry.file))) {
    if ((await lstat(path.join(folder, file))).size > maxPageBytes) {
      faults.push({ file, problem: `${file} is over 5 MB, too large to check: split it.` });
      continue;
    }
    const text = await readFile(path.join(folder, file), 'utf8');
    const unreadable = whyUnreadable(text);
    if (unreadable) faults.push({ file, problem: `${file} ${unreadable}.` });
    if (file === manifest)
      faults.push(...manifestProblems(text, path.basename(folder)).map((each) => ({ file, ...each })));
    for (const fault of linkFaults(file, text, present)) faults.push(fault);
  }
  return faults;
}

function linkFaults(file: string, text: string, present: ReadonlySet<string>): Fault[] {
  return linksIn(text).flatMap(({ target, line }) => {
    const named = pathOfTarget(target);
    if (named === undefined) return [];
    const resolved = named.startsWith('/') ? undefined : resolveLink(file, named);
    if (resolved !== undefined && present.has(resolved)) return [];
    const why =
      resolved === undefined
        ? "lies outside the skill's folder"
        : `leads to ${oneLine(resolved)}, and the skill has no such file or folder`;
    return [{ file, line, problem: `${file} links at line ${line} to "${oneLine(target)}", which ${why}.` }];
  });
}

export const maxEntries = 2000;

interface Entry {
  /** Relative to the folder that was listed, with forward slashes. */
  file: string;
  kind: 'file' | 'folder' | 'link' | 'other';
}

/** Lists a folder recursively, sorted, without following links. Returns undefined beyond `maxEntries`. */
export async function walk(dir: string): Promise<Entry[] | undefined> {
  const entries: Entry[] = [];
  const folders = [''];
  for (const folder of folders) {
    for await (const found of await opendir(path.join(dir, folder))) {
      const entry = { file: path.posix.join(folder, found.name), kind: kindOf(found) };
      if (entries.push(entry) > maxEntries) return undefined;
      if (entry.kind === 'folder') folders.push(entry.file);
    }
  }
  return entries.sort((a, b) => (a.file < b.file ? -1 : 1));
}

function kindOf(entry: Dirent): Entry['kind'] {
  if (entry.isSymbolicLink()) return 'link';
  if (entry.isDirectory()) return 'folder';
  return entry.isFile() ? 'file' : 'other';
}
