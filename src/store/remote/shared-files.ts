// Decides which tickets and files are shared with other machines, and reads a folder for sending.
import { readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { isBundlePath, maxBundleFileBytes } from '../../model/ports/refs.ts';
import type { WorkInProgress } from '../../model/ports/store.ts';
import { ifExists } from '../../support/files.ts';
import { decodeText } from '../../support/text-file.ts';
import { digest } from '../../support/text.ts';

/** Each machine numbers its own flows and skills, so those are not shared. */
export const isSharedTicket = (id: string) => !/^(flow|skill)-\d+$/.test(id);

export type Files = ReadonlyMap<string, string>;

export const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
/** A worktree's code: its HEAD, the tree of its files, and a commit that holds that tree. */
export const workInProgressSchema = z.object({ head: objectId, tree: objectId, commit: objectId });

/** This is half of a bundle's limit, because replacing paths and secrets can make a file longer. */
export const maxSentFileBytes = maxBundleFileBytes / 2;

const artifactPattern =
  /^([^/]+\.(md|json|diff)|gate\/\d+\/[^/]+\.json|steps\/.+\.(md|json)|steps\/retained-[\d.]+)$/;
/**
 * These stay local: they are rebuilt from the journal, quote the user's private notes, hold an agent's raw
 * output, or describe this machine.
 */
const localOnlyPattern =
  /^(escalation\.md|recalled\.md|transitions\..*|steps\/(.+\.(trusted|files|schema|reply)|worktree|latest-handoff)\.json)$/;

/** Logs, prompts and attachments do not match `artifactPattern`, so they are never shared. */
export function isSharedFile(name: string): boolean {
  const inRound = name.replace(/^rounds\/[\d-]+\//, '');
  return (
    artifactPattern.test(inRound) &&
    !localOnlyPattern.test(inRound) &&
    !(inRound !== name && inRound.endsWith('.diff'))
  );
}

/**
 * Links are skipped, because they could lead anywhere on this machine. Earlier rounds come last, so they are
 * dropped first if the bundle is full.
 */
export async function readFolder(
  folder: string,
  isWanted: (name: string) => boolean,
  maxBytes = maxSentFileBytes,
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  async function walk(parts: string[]): Promise<void> {
    const entries = (await ifExists(readdir(path.join(folder, ...parts), { withFileTypes: true }))) ?? [];
    const sortKey = (name: string) => `${name === 'rounds' ? 1 : 0}${name}`;
    for (const entry of entries.sort((a, b) => (sortKey(a.name) < sortKey(b.name) ? -1 : 1))) {
      const name = [...parts, entry.name].join('/');
      if (!isBundlePath(`files/${name}`)) continue;
      if (entry.isDirectory()) await walk([...parts, entry.name]);
      if (!entry.isFile() || !isWanted(name)) continue;
      const file = path.join(folder, name);
      const fits = ((await ifExists(stat(file)))?.size ?? Infinity) <= maxBytes;
      const bytes = fits ? await ifExists(readFile(file)) : undefined;
      if (bytes) files.set(name, decodeText(bytes).text);
    }
  }
  await walk([]);
  return files;
}

export function digestFiles(files: Files): string {
  return digest(JSON.stringify([...files].sort(([a], [b]) => (a < b ? -1 : 1))));
}

export function digestFilesAndCode(files: Files, work: WorkInProgress | undefined): string {
  return digest(`${digestFiles(files)} ${work?.head ?? ''} ${work?.tree ?? ''}`);
}

export function filesIn(folder: string, files: Files): Map<string, string> {
  const inside = [...files].filter(([name]) => name.startsWith(`${folder}/`));
  return new Map(inside.map(([name, text]) => [name.slice(folder.length + 1), text]));
}
