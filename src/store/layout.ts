// Computes the paths of the files that tflo keeps for a project, and prepares their folder.
import path from 'node:path';
import type { DataFolder, Layout } from '../model/layout.ts';
import { listFolder, readIfExists } from '../support/files.ts';
import { dataSubfolders } from './local/data-folder.ts';
import { ignoreEverythingIn, repairView } from './local/memory-link.ts';

/**
 * Where tflo reads and writes each of its files. With a data folder the paths lead into it, so they stay
 * valid while `memory.dir` is deleted. Without one, they are the paths that the user sees.
 */
export function layoutOf(memoryDir: string, dataFolder?: DataFolder): Layout {
  function pathTo(name: string, ...parts: string[]): string {
    if (!dataFolder || dataFolder.tracked.includes(name)) return path.join(memoryDir, name, ...parts);
    return path.join(dataSubfolders.includes(name) ? dataFolder.data : dataFolder.linkFolder, name, ...parts);
  }
  return {
    dir: memoryDir,
    dataFolder,
    identity:
      dataFolder && dataFolder.gitDir !== dataFolder.commonDir
        ? path.join(path.dirname(dataFolder.commonDir), path.relative(dataFolder.root, memoryDir))
        : memoryDir,
    tickets: pathTo('tickets'),
    ticket: (id) => pathTo('tickets', id),
    journal: (id) => pathTo('tickets', id, 'transitions.jsonl'),
    index: pathTo('index.md'),
    learnings: pathTo('learnings.md'),
    runs: pathTo('runs'),
    proofs: pathTo('proofs'),
    gateCache: pathTo('.state', 'gate-cache'),
    conductor: pathTo('conductor'),
    gitHubCache: pathTo('conductor', 'github-cache.json'),
    lastPass: pathTo('.state', 'last-pass.json'),
    channels: pathTo('channels'),
    doctor: pathTo('doctor'),
    merges: pathTo('merges'),
    handoffs: pathTo('handoffs'),
    archive: pathTo('archive'),
    currentTicket: pathTo('current-ticket.md'),
    verifyLog: pathTo('verify-log.md'),
    boardSnapshot: pathTo('board-snapshot.md'),
    daily: (day) => pathTo('daily', `${day}.md`),
    boardData: pathTo('.state', 'board.json'),
    active: pathTo('.state', 'active'),
    recent: pathTo('.state', 'recent'),
    requests: (id) => pathTo('.state', 'requests', id),
    lock: (name) => pathTo('.state', 'locks', name),
    ticketLock: (id) => pathTo('.state', 'locks', `ticket-${id}`),
    shared: (name) => pathTo('.state', 'shared', name),
    processes: pathTo('.state', 'processes'),
    conversations: pathTo('.state', 'conversations'),
  };
}

/**
 * Creates or repairs `memory.dir`, and hides it from git. Call it before the first write, and after adding a
 * file at the folder's top level.
 */
export function prepareMemoryDir({ dir: memoryDir, dataFolder }: Layout): Promise<void> {
  return dataFolder ? repairView(memoryDir, dataFolder) : ignoreEverythingIn(memoryDir);
}

/** Whether the folder holds the project's own files and has never been used by tflo. */
export async function hasAnotherUse(memoryDir: string): Promise<boolean> {
  const names = path.basename(memoryDir) === 'tflo' ? [] : await listFolder(memoryDir);
  if (names.length === 0 || names.includes('.state')) return false;
  if ((await readIfExists(path.join(memoryDir, '.gitignore')))?.trim() === '*') return false;
  const tfloPaths = [...Object.values<unknown>({ ...layoutOf(memoryDir) }), path.join(memoryDir, 'daily')];
  return names.some((name) => !name.startsWith('.') && !tfloPaths.includes(path.join(memoryDir, name)));
}
