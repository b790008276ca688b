// On the local board, a list is all the tickets that have the same status.
import { defaultListNames, foldName, listRoles, roleOfName, type ListNames } from '../../model/lists.ts';
import type { BoardList } from '../../model/ticket.ts';

/** All spellings of a role give the same list id. */
export function listIdOf(status: string | undefined, names: ListNames): string {
  if (status === undefined) return 'todo';
  return roleOfName(status, names) ?? `status:${foldName(status)}`;
}

/** Returns a list for each role, named by its commonest spelling, and then a list for each other status. */
export function listsOf(statuses: readonly string[], names: ListNames): BoardList[] {
  const counts = new Map<string, number>();
  for (const status of statuses) counts.set(status, (counts.get(status) ?? 0) + 1);
  const commonest = new Map<string, string>();
  for (const [status] of [...counts].sort((a, b) => b[1] - a[1])) {
    const id = listIdOf(status, names);
    if (!commonest.has(id)) commonest.set(id, status);
  }
  const roles = listRoles.map((id) => ({ id, name: names[id] ?? commonest.get(id) ?? defaultListNames[id] }));
  const others = [...commonest]
    .filter(([id]) => !roles.some((role) => role.id === id))
    .map(([id, name]) => ({ id, name }))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  return [...roles, ...others].map((list) => ({ ...list, archived: false }));
}
