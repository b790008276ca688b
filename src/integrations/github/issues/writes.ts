// Moves and assigns issues, and ticks their criteria.
import { failed, failure, type Result } from '../../../model/failure.ts';
import { isSameLabel } from '../../../model/labels.ts';
import { listRoles } from '../../../model/lists.ts';
import { inboxId, type BoardList, type Person } from '../../../model/ticket.ts';
import { oneLine } from '../../../support/text.ts';
import type { Send } from '../api/client.ts';
import { addLabelRequest, ensureLabels, removeLabelRequest } from '../api/labels.ts';
import type { Repository } from '../api/repository.ts';
import { applyWrites } from '../api/writes.ts';
import { withTicks } from './body.ts';
import { labelsOf, readIssue, type Issue } from './issues.ts';
import { listIdOf, listLabelSpec, roleOfLabel, type ListLabels } from './lists.ts';
import { appAccount } from './reads.ts';

/** Sends the requests that `neededRequests` returns for the current state of the issue. */
function changeIssue(
  repository: Repository,
  key: string,
  goal: string,
  neededRequests: (issue: Issue) => Send[],
) {
  return applyWrites(repository, key, goal, async () => {
    const issue = await readIssue(repository, key);
    return failed(issue) ? issue : neededRequests(issue);
  });
}

/** Octokit must not retry this request, because someone may have edited the issue in between. */
function updateRequest(
  { ownerAndRepo }: Repository,
  { number }: Issue,
  fields: { body: string } | { state: 'open' } | { state: 'closed'; state_reason: 'completed' },
): Send {
  // `isEcho` skips the secret scan, because the body is the issue's own text with some boxes ticked.
  const request = { retries: 0, isEcho: true };
  return ({ rest }) => rest.issues.update({ ...ownerAndRepo, issue_number: number, ...fields, request });
}

/** The old label is removed last, so that an interrupted move leaves the issue in one of the two lists. */
export async function move(
  repository: Repository,
  lists: ListLabels,
  key: string,
  list: BoardList,
): Promise<Result> {
  const role = listRoles.find((each) => each === list.id);
  if (!role && list.id !== inboxId) {
    const cause = `${repository.name} has no list "${oneLine(list.name)}".`;
    return failure('refused', cause, 'Check "tracker.lists" in tflo.json.');
  }
  const roleToLabel = role === 'done' ? undefined : role;
  const created = roleToLabel && (await ensureLabels(repository, [listLabelSpec(roleToLabel, lists)]));
  if (failed(created)) return created;

  return changeIssue(repository, key, `move #${key} to ${list.name}`, (issue) => {
    const listLabels = labelsOf(issue).filter((name) => roleOfLabel(name, lists));
    const staleLabels = listLabels.filter((name) => roleOfLabel(name, lists) !== roleToLabel);
    const isOpen = issue.state === 'open';
    const requests: Send[] = [];
    if (role === 'done' && isOpen)
      requests.push(updateRequest(repository, issue, { state: 'closed', state_reason: 'completed' }));
    // An issue that somebody closed in another list stays closed.
    if (roleToLabel && !isOpen && listIdOf(issue, lists) === 'done')
      requests.push(updateRequest(repository, issue, { state: 'open' }));
    if (roleToLabel && staleLabels.length === listLabels.length)
      requests.push(addLabelRequest(repository, issue.number, lists[roleToLabel]));
    return [...requests, ...staleLabels.map((name) => removeLabelRequest(repository, issue.number, name))];
  });
}

export function assign(
  repository: Repository,
  key: string,
  person: Person,
  assigned: boolean,
): Promise<Result> {
  return changeIssue(repository, key, `change the assignees of #${key}`, (issue) => {
    const isAssigned = issue.assignees?.some(({ login }) => isSameLabel(login, person.name)) ?? false;
    if (person.id === appAccount.id || isAssigned === assigned) return [];
    const fields = { ...repository.ownerAndRepo, issue_number: issue.number, assignees: [person.name] };
    return [
      ({ rest }) => (assigned ? rest.issues.addAssignees(fields) : rest.issues.removeAssignees(fields)),
    ];
  });
}

export function tick(repository: Repository, key: string, criteria: readonly string[]): Promise<Result> {
  return changeIssue(repository, key, `tick the criteria of #${key}`, (issue) => {
    const body = withTicks(issue.body, criteria);
    return body === (issue.body ?? '') ? [] : [updateRequest(repository, issue, { body })];
  });
}
