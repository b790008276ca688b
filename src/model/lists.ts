// Matches a board's lists to the four roles that tflo needs, by their names.
import { failure, type Result } from './failure.ts';
import type { BoardList } from './ticket.ts';

export const listRoles = ['todo', 'doing', 'review', 'done'] as const;
export type ListRole = (typeof listRoles)[number];

/** The names that `tflo.json` gives. A role that it leaves out takes the default and its synonyms. */
export type ListNames = Partial<Record<ListRole, string>>;

export const defaultListNames: Record<ListRole, string> = {
  todo: 'To-Do',
  doing: 'In-Progress',
  review: 'In Review',
  done: 'Done',
};

const synonyms: Record<ListRole, string[]> = {
  todo: ['To Dos', 'Ready', 'Next', 'Up Next', 'Next Up', 'Open'],
  doing: ['Doing', 'WIP', 'Work in Progress', 'In Development', 'In Dev', 'Started'],
  review: ['Review', 'Code Review', 'Ready for Review', 'Needs Review', 'Under Review', 'Reviewing'],
  done: ['Complete', 'Completed', 'Finished', 'Shipped', 'Merged', 'Closed'],
};

/** Removes case, spaces, punctuation and emoji. A name that has nothing else is kept as it is. */
export function normalizeName(name: string): string {
  const letters = name
    .replace(/[0-9#*]\uFE0F?\u20E3|\p{Extended_Pictographic}/gu, '')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Variation_Selector}|[^\p{L}\p{N}\p{M}]/gu, '');
  return letters || name.trim();
}

/** Returns the normalised names that a role accepts, in groups, best group first. */
function acceptedNames(role: ListRole, names: ListNames): string[][] {
  const name = normalizeName(names[role] ?? defaultListNames[role]);
  // The synonyms still apply if tflo.json merely spells out the default.
  return name === normalizeName(defaultListNames[role])
    ? [[name], synonyms[role].map(normalizeName)]
    : [[name]];
}

/** Returns the role that a list of this name would have on a board with no better candidate. */
export function roleOfName(name: string, names: ListNames): ListRole | undefined {
  const normalized = normalizeName(name);
  const roleAtRank = (rank: number) =>
    listRoles.find((role) => acceptedNames(role, names)[rank]?.includes(normalized));
  return roleAtRank(0) ?? roleAtRank(1);
}

export function findList(lists: readonly BoardList[], role: ListRole, names: ListNames): Result<BoardList> {
  const open = lists.filter((list) => !list.archived);
  const wanted = names[role] ?? defaultListNames[role];
  const candidates = open.filter((list) => roleOfName(list.name, names) === role);
  const groups = [
    open.filter((list) => list.name === names[role]),
    open.filter((list) => normalizeName(list.name) === normalizeName(wanted)),
    candidates,
  ];
  const [match, ...otherMatches] = groups.find((group) => group.length > 0) ?? [];
  if (match && otherMatches.length === 0) return match;

  const shown = `The board's lists are ${quoteNames(open) || 'none'}.`;
  const setting = `set "tracker.lists.${role}" in tflo.json to the exact name of one`;
  return match
    ? failure(
        'settings',
        `${quoteNames([match, ...otherMatches])} could each be the "${wanted}" list. ${shown}`,
        `Rename all but one of them, or ${setting}.`,
      )
    : failure('settings', `The board has no "${wanted}" list. ${shown}`, `Add that list, or ${setting}.`);
}

function quoteNames(lists: readonly BoardList[]): string {
  return lists.map((list) => `"${list.name}"`).join(', ');
}
