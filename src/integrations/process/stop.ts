import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import type { Environment } from '../../model/ports/processes.ts';
import { awakeClock } from '../../support/time.ts';
import { readVariable } from '../../support/variables.ts';
import { readProcessTable, type ProcessRow } from './process-table.ts';
import { findTree, type TreeQuery } from './tree.ts';

/** How long a process has to tidy up after the polite request. */
const graceMs = 3000;

/** Even force cannot end a process that is stuck in the kernel, or that belongs to another user. */
export const forceMs = 5000;

/** What starts after the request is most likely doing the tidying, and is left this long before it is asked too. */
const tidyingMs = 1000;

const pollMs = 25;

/** Ends a tree on Linux or macOS, and gives the number of processes that it had. */
export async function stopTree(query: TreeQuery, reach: { onlyYounger: boolean }): Promise<number> {
  const elapsedMs = awakeClock();
  const keyOf = (row: ProcessRow) => `${row.pid} ${row.started}`;
  // Remembered, because a child that was known only by its parent is an orphan once that has gone.
  const found = new Set<string>();
  const asked = new Set<string>();
  let current = query;
  // Counting rounds as well keeps the wait bounded where reading the table is so slow as to look like sleep.
  for (let round = 0; round * pollMs < graceMs + forceMs && elapsedMs() < graceMs + forceMs; round++) {
    const table = await readProcessTable(reach);
    const tree = findTree(table, current, process.pid, (row) => found.has(keyOf(row)));
    if (tree.length === 0) break;
    for (const row of tree) {
      const key = keyOf(row);
      found.add(key);
      if (elapsedMs() >= graceMs) signal(row.pid, 'SIGKILL');
      else if (!asked.has(key) && (round === 0 || elapsedMs() >= tidyingMs)) {
        signal(row.pid, 'SIGTERM');
        asked.add(key);
      }
    }
    // An id is safe from reuse only while its group has a member.
    const groups = new Set(tree.map(({ group }) => group));
    current = { ...current, leaders: current.leaders.filter((pid) => groups.has(pid)) };
    await sleep(pollMs);
  }
  return found.size;
}

/** How many of a tree's processes are still there after they have had `lingerMs` to end by themselves. */
export async function countLingering(query: TreeQuery, lingerMs: number): Promise<number> {
  for (let waitedMs = 0; ; waitedMs += pollMs * 2) {
    const { length } = findTree(await readProcessTable({ onlyYounger: true }), query, process.pid);
    if (length === 0 || waitedMs >= lingerMs) return length;
    await sleep(pollMs * 2);
  }
}

/** A negative id means a process group. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already, or is not this user's to end.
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
  // A console program has no window to close, so the polite request is refused at once.
  if (await taskkill(args)) {
    const elapsedMs = awakeClock();
    while (elapsedMs() < graceMs && (await isRunning())) await sleep(pollMs * 10);
  }
  if (await isRunning()) await taskkill([...args, '/F']);
}

export function taskkillOf(env: Environment): (args: string[]) => Promise<boolean> {
  const root = readVariable(env, 'SystemRoot', 'win32') ?? 'C:\\Windows';
  const program = path.win32.join(root, 'System32', 'taskkill.exe');
  const options = { env: { SystemRoot: root }, extendEnv: false, reject: false, timeout: 30_000 };
  return async (args) => !(await execa(program, args, options)).failed;
}
