// Computes the paths of the files that tflo keeps for a project, and prepares their folder.
import path from 'node:path';
import type { DataFolder, Layout } from '../model/layout.ts';
import { listFolder, readIfExists } from '../support/files.ts';
import { storedFolders } from './local/data-folder.ts';
import { ignoreEverythingIn, repairView } from './local/memory-link.ts';

/**
 * Where tflo reads and writes each of its files. With a data folder the paths lead into it, so they stay
 * valid while `memory.dir` is deleted. Without one, they are the paths that the user sees.
 */
export function layoutOf(dir: string, dataFolder?: DataFolder): Layout {
  function at(name: string, ...parts: string[]): string {
    if (!dataFolder || dataFolder.tracked.includes(name)) return path.join(dir, name, ...parts);
    return path.join(storedFolders.includes(name) ? dataFolder.data : dataFolder.view, name, ...parts);
  }
  return {
    dir,
    dataFolder,
    identity:
      dataFolder && dataFolder.gitDir !== dataFolder.commonDir
        ? path.join(path.dirname(dataFolder.commonDir), path.relative(dataFolder.root, dir))
        : dir,
    tickets: at('tickets'),
    ticket: (id) => at('tickets', id),
    journal: (id) => at('tickets', id, 'transitions.jsonl'),
    index: at('index.md'),
    learnings: at('learnings.md'),
    runs: at('runs'),
    proofs: at('proofs'),
    gateCache: at('.state', 'gate-cache'),
    conductor: at('conductor'),
    gitHubCache: at('conductor', 'github-cache.json'),
    lastPass: at('.state', 'last-pass.json'),
    channels: at('channels'),
    doctor: at('doctor'),
    merges: at('merges'),
    handoffs: at('handoffs'),
    archive: at('archive'),
    currentTicket: at('current-ticket.md'),
    verifyLog: at('verify-log.md'),
    boardSnapshot: at('board-snapshot.md'),
    daily: (day) => at('daily', `${day}.md`),
    boardData: at('.state', 'board.json'),
    active: at('.state', 'active'),
    recent: at('.state', 'recent'),
    requests: (id) => at('.state', 'requests', id),
    lock: (name) => at('.state', 'locks', name),
    ticketLock: (id) => at('.state', 'locks', `ticket-${id}`),
    shared: (name) => at('.state', 'shared', name),
    processes: at('.state', 'processes'),
  };
}

/**
 * Creates or repairs `memory.dir`, and hides it from git. Call it before the first write, and after adding a
 * file at the folder's top level.
 */
export function prepareMemoryDir({ dir, dataFolder }: Layout): Promise<void> {
  return dataFolder ? repairView(dir, dataFolder) : ignoreEverythingIn(dir);
}

/** Whether the folder holds the project's own files and has never been used by tflo. */
export async function hasAnotherUse(dir: string): Promise<boolean> {
  const names = path.basename(dir) === 'tflo' ? [] : await listFolder(dir);
  if (names.length === 0 || names.includes('.state')) return false;
  if ((await readIfExists(path.join(dir, '.gitignore')))?.trim() === '*') return false;
  const own = [...Object.values(layoutOf(dir)), path.join(dir, 'daily')];
  return names.some((name) => !name.startsWith('.') && !own.includes(path.join(dir, name)));
}
