import { isWithin } from '../../support/markers.ts';
import type { ProcessRow } from './process-table.ts';

export interface TreeQuery {
  marker: string;
  /** Children that are known, just now, to be the ones that tflo started. Each leads a process group. */
  leaders: readonly number[];
  /** Children that have died since. Their ids may have been reused, so they prove nothing alone. */
  deadLeaders: readonly number[];
}

/**
 * The processes that belong to a marker: those that carry it, and, for those that cleared their
 * environment, the children and the groups of any that belong. Never `ownPid` or its ancestors.
 */
export function findTree(
  table: readonly ProcessRow[],
  query: TreeQuery,
  ownPid: number,
  foundBefore: (row: ProcessRow) => boolean = () => false,
): ProcessRow[] {
  const spared = lineOf(ownPid, table);
  const others = table.filter(({ pid }) => pid > 1 && !spared.has(pid));
  const isMarked = (row: ProcessRow) => row.markers.some((marker) => isWithin(marker, query.marker));
  const found = new Set(others.filter((row) => isMarked(row) || foundBefore(row)));
  // A marked process may sit in a stranger's group, as git does in that of the shell that ran tflo.
  // So a group counts only if its leader does.
  const owners = new Set([
    ...query.leaders.filter((pid) => !spared.has(pid)),
    ...query.deadLeaders.filter(
      (pid) => !table.some((row) => row.pid === pid) && [...found].some((row) => row.group === pid),
    ),
    ...[...found].map(({ pid }) => pid),
  ]);
  for (let before = -1; before !== found.size;) {
    before = found.size;
    for (const row of others) {
      if (!owners.has(row.pid) && !owners.has(row.parent) && !owners.has(row.group)) continue;
      found.add(row);
      owners.add(row.pid);
    }
  }
  return [...found];
}

function lineOf(pid: number, table: readonly ProcessRow[]): Set<number> {
  const parents = new Map(table.map((row) => [row.pid, row.parent]));
  const line = new Set<number>();
  for (let at: number | undefined = pid; at !== undefined && !line.has(at); at = parents.get(at))
    line.add(at);
  return line;
}
