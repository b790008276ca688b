// GitHub Issues has no lists, so a label stands for each. A list's id is its `ListRole`, such as `todo`.
import { failed, type Result } from '../../../model/failure.ts';
import { isSameLabel, type LabelSpec } from '../../../model/labels.ts';
import { defaultListNames, findList, listRoles, normalizeName, roleOfName } from '../../../model/lists.ts';
import type { ListNames, ListRole } from '../../../model/lists.ts';
import { inboxId, type BoardList } from '../../../model/ticket.ts';
import { readLabels } from '../api/labels.ts';
import type { Repository } from '../api/repository.ts';
import { labelsOf, type Issue } from './issues.ts';

export type ListLabels = Record<ListRole, string>;

/**
 * Decides the list of an issue with several list labels, as an interrupted move leaves it. Every move by tflo is
 * to or from `doing`, so with that first nobody else claims the issue, and the claimant sees that the move is
 * unfinished.
 */
const precedence = ['done', 'doing', 'review', 'todo'] as const;

const styles: Record<ListRole, Omit<LabelSpec, 'name'>> = {
  todo: { colour: 'sky', description: 'Waiting for tflo' },
  doing: { colour: 'yellow', description: 'Being worked on' },
  review: { colour: 'green', description: 'Has a pull request' },
  done: { colour: 'purple', description: 'Finished' },
};

export async function readListLabels(repository: Repository, names: ListNames): Promise<Result<ListLabels>> {
  const labels = await readLabels(repository);
  if (failed(labels)) return labels;
  const lists = labels.map((name) => ({ id: name, name, archived: false }));
  const labelFor = (role: ListRole) => {
    const wanted = names[role] ?? defaultListNames[role];
    const found = findList(lists, role, names);
    // If several synonyms match, none is used, because a repository's labels have many other purposes.
    const similarLabels = [
      ...labels.filter((name) => isSameLabel(name, wanted)),
      ...labels.filter((name) => normalizeName(name) === normalizeName(wanted)),
    ];
    return failed(found) ? (similarLabels[0] ?? wanted) : found.name;
  };
  return {
    todo: labelFor('todo'),
    doing: labelFor('doing'),
    review: labelFor('review'),
    done: labelFor('done'),
  };
}

export function listsOf(labels: ListLabels, names: ListNames): BoardList[] {
  const inbox = { id: inboxId, name: roleOfName('Inbox', names) ? 'No list' : 'Inbox' };
  const lists = [inbox, ...listRoles.map((id) => ({ id, name: labels[id] }))];
  return lists.map((list) => ({ ...list, archived: false }));
}

export function roleOfLabel(name: string, labels: ListLabels): ListRole | undefined {
  return listRoles.find((role) => isSameLabel(labels[role], name));
}

export function listIdOf(issue: Issue, labels: ListLabels): string {
  const roles = labelsOf(issue).map((name) => roleOfLabel(name, labels));
  return precedence.find((role) => roles.includes(role)) ?? (issue.state === 'open' ? inboxId : 'done');
}

export function listLabelSpec(role: ListRole, labels: ListLabels): LabelSpec {
  return { name: labels[role], ...styles[role] };
}
