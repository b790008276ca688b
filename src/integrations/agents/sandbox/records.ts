// An agent's records are the files from which it continues a conversation. In the sandbox, the conversation's own
// folder takes the place of the one in which the agent keeps them.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import type { Result } from '../../../model/failure.ts';
import type { Conversation, TerminalLaunch } from '../../../model/ports/agent.ts';
import type { Program } from '../program.ts';
import { ifExists, removeAll } from '../../../support/files.ts';

export interface Records {
  /** Where the agent keeps the records of all its conversations. */
  folder: string;
  /** `file` is relative to that folder. */
  isRecord(file: string, id: string): boolean;
  /** Replaces the copying of files, for an agent that keeps all its conversations in one. */
  lend?: Lend;
}

/**
 * Puts a conversation among the user's own, and returns how to take it back. The program's `runUntrusted` has the
 * conversation's folder, and its `runTrusted` has the user's.
 */
export type Lend = (
  conversation: Conversation & { id: string },
  place: { records: Records; program: Program; cwd: string },
) => Promise<Result<Pick<TerminalLaunch, 'finish'>>>;

/** Lists everything below a folder but folders, by relative path. It follows no link. */
async function listEntries(folder: string, below = ''): Promise<{ file: string; isRegular: boolean }[]> {
  const found = [];
  for (const entry of (await ifExists(readdir(path.join(folder, below), { withFileTypes: true }))) ?? []) {
    const file = path.posix.join(below, entry.name);
    if (entry.isDirectory()) found.push(...(await listEntries(folder, file)));
    else found.push({ file, isRegular: entry.isFile() });
  }
  return found;
}

export async function listRecords(folder: string, records: Records, id: string): Promise<string[]> {
  const entries = await listEntries(folder);
  return entries.flatMap(({ file, isRegular }) => (isRegular && records.isRecord(file, id) ? file : []));
}

/** Deletes whatever else a turn has left in a conversation's folder, such as a link or a saved memory. */
export async function keepOnlyRecords(folder: string, records: Records, id: string | undefined) {
  for (const { file, isRegular } of await listEntries(folder))
    if (id === undefined || !isRegular || !records.isRecord(file, id))
      await removeAll(path.join(folder, file));
}
