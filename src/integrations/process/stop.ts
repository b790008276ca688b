// Finds a process's descendants and stops them, first with SIGTERM and then with SIGKILL.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../model/ports/processes.ts';
import { isTagWithin } from '../../support/process-tags.ts';
import { awakeClock } from '../../support/time.ts';
import { readVariable } from '../../support/variables.ts';
import { readProcessTable, type ProcessRow } from './process-table.ts';

/** How long a process has to clean up after SIGTERM. */
const graceMs = 3000;

/** How long tflo waits after SIGKILL, which cannot end a process that is stuck in the kernel or owned by another user. */
export const killWaitMs = 5000;

/** A process that starts after SIGTERM is probably doing the cleanup, so it is not signalled for this long. */
const cleanupMs = 1000;

const pollMs = 25;

/** Stops a process tree on Linux or macOS, and returns how many processes it had. */
export async function stopTree(query: TreeQuery, tableOptions: { skipOlderTags: boolean }): Promise<number> {
  const elapsedMs = awakeClock();
  const keyOf = (row: ProcessRow) => `${row.pid} ${row.started}`;
  // Found processes are remembered, because a child that was identified by its parent is orphaned when that exits.
  const found = new Set<string>();
  const signalled = new Set<string>();
  let currentQuery = query;
  // Counting polls also bounds the wait on a machine so slow that `awakeClock` mistakes the delay for sleep.
  for (let poll = 0; poll * pollMs < graceMs + killWaitMs && elapsedMs() < graceMs + killWaitMs; poll++) {
    const table = await readProcessTable(tableOptions);
    const tree = findTree(table, currentQuery, process.pid, (row) => found.has(keyOf(row)));
    if (tree.length === 0) break;
    for (const row of tree) {
      const key = keyOf(row);
      found.add(key);
      if (elapsedMs() >= graceMs) signal(row.pid, 'SIGKILL');
      else if (
        row.pid !== query.launcher &&
        !signalled.has(key) &&
        (poll === 0 || elapsedMs() >= cleanupMs)
      ) {
        signal(row.pid, 'SIGTERM');
        signalled.add(key);
      }
    }
    // An id is safe from reuse only while its group has a member.
    const groups = new Set(tree.map(({ group }) => group));
    currentQuery = { ...currentQuery, leaders: currentQuery.leaders.filter((pid) => groups.has(pid)) };
    await sleep(pollMs);
  }
  return found.size;
}

/** Counts the tree's processes that are still running after they have had `lingerMs` to exit. */
export async function countLingering(query: TreeQuery, lingerMs: number): Promise<number> {
  for (let waitedMs = 0; ; waitedMs += pollMs * 2) {
    const { length } = findTree(await readProcessTable({ skipOlderTags: true }), query, process.pid);
    if (length === 0 || waitedMs >= lingerMs) return length;
    await sleep(pollMs * 2);
  }
}

/** A negative id means a process group. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // The process has already exited, or belongs to another user.
  }
}

/** Ends a live process and its descendants on Windows, where no process's environment can be read. */
export async function stopWindowsTree(
  pid: number,
  isRunning: () => boolean | Promise<boolean>,
  taskkill: (args: string[]) => Promise<boolean>,
): Promise<void> {
  const args = ['/PID', String(pid), '/T'];
  if (!(await isRunning())) return;
  // A console program has no window to close, so `taskkill` without /F fails at once.
  if (await taskkill(args)) {
    const elapsedMs = awakeClock();
    while (elapsedMs() < graceMs && (await isRunning())) await sleep(pollMs * 10);
  }
  if (await isRunning()) await taskkill([...args, '/F']);
}

export function createTaskkill(env: Environment): (args: string[]) => Promise<boolean> {
  const root = readVariable(env, 'SystemRoot', 'win32') ?? 'C:\\Windows';
  const program = path.win32.join(root, 'System32', 'taskkill.exe');
  const options = { env: { SystemRoot: root }, extendEnv: false, reject: false, timeout: 30_000 };
  return async (args) => {
    const { execa } = await import('execa');
    return !(await execa(program, args, options)).failed;
  };
}

interface TreeQuery {
  processTag: string;
  /** Running children that tflo is known to have started. Each leads a process group. */
  leaders: readonly number[];
  /** Children that have exited. Their ids may have been reused, so an id alone proves nothing. */
  deadLeaders: readonly number[];
  /** A sandbox's launcher. It gets no SIGTERM, because its end would kill the others before they have cleaned up. */
  launcher?: number;
}

/**
 * Finds the processes with the query's tag in their environment, and their children and process groups, which
 * may have cleared it. It never includes `ownPid` or its ancestors.
 */
export function findTree(
  table: readonly ProcessRow[],
  query: TreeQuery,
  ownPid: number,
  foundBefore: (row: ProcessRow) => boolean = () => false,
): ProcessRow[] {
  const ownLineage = selfAndAncestors(ownPid, table);
  const others = table.filter(({ pid }) => pid > 1 && !ownLineage.has(pid));
  const isTagged = (row: ProcessRow) =>
    row.tags.some((processTag) => isTagWithin(processTag, query.processTag));
  const found = new Set(others.filter((row) => isTagged(row) || foundBefore(row)));
  // A tagged process may be in an unrelated group, as git is in that of the shell that ran tflo. So a group is
  // included only if its leader is.
  const treePids = new Set([
    ...query.leaders.filter((pid) => !ownLineage.has(pid)),
    ...query.deadLeaders.filter(
      (pid) => !table.some((row) => row.pid === pid) && [...found].some((row) => row.group === pid),
    ),
    ...[...found].map(({ pid }) => pid),
  ]);
  for (let previousSize = -1; previousSize !== found.size;) {
    previousSize = found.size;
    for (const row of others) {
      if (!treePids.has(row.pid) && !treePids.has(row.parent) && !treePids.has(row.group)) continue;
      found.add(row);
      treePids.add(row.pid);
    }
  }
  return [...found];
}

function selfAndAncestors(pid: number, table: readonly ProcessRow[]): Set<number> {
  const parents = new Map(table.map((row) => [row.pid, row.parent]));
  const ancestors = new Set<number>();
  for (let at: number | undefined = pid; at !== undefined && !ancestors.has(at); at = parents.get(at))
    ancestors.add(at);
  return ancestors;
}
