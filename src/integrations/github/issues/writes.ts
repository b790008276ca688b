// Moves and assigns issues, and ticks their criteria.
import { failed, failure, type Result } from '../../../model/failure.ts';
import { isSameLabel } from '../../../model/labels.ts';
import { listRoles } from '../../../model/lists.ts';
import { inboxId, type BoardList, type Person } from '../../../model/ticket.ts';
import { oneLine } from '../../../support/text.ts';
import type { Send } from '../api/client.ts';
import { addLabelRequest, ensureLabels, removeLabelRequest } from '../api/labels.ts';
import type { Repository } from '../api/repository.ts';
import { applyPlan } from '../api/writes.ts';
import { withTicks } from './body.ts';
import { labelsOf, readIssue, type Issue } from './issues.ts';
import { listIdOf, listLabelSpec, roleOfLabel, type ListLabels } from './lists.ts';
import { appAccount } from './reads.ts';

/** Sends the requests that `needs` returns for the current state of the issue. */
function change(repository: Repository, key: string, goal: string, needs: (issue: Issue) => Send[]) {
  return applyPlan(repository, key, goal, async () => {
    const issue = await readIssue(repository, key);
    return failed(issue) ? issue : needs(issue);
  });
}

/** Octokit must not retry this request, because someone may have edited the issue in between. */
function updateRequest(
  { at }: Repository,
  { number }: Issue,
  fields: { body: string } | { state: 'open' } | { state: 'closed'; state_reason: 'completed' },
): Send {
  // `isEcho` skips the secret scan, because the body is the issue's own text with some boxes ticked.
  const request = { retries: 0, isEcho: true };
  return ({ rest }) => rest.issues.update({ ...at, issue_number: number, ...fields, request });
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
  const labelled = role === 'done' ? undefined : role;
  const created = labelled && (await ensureLabels(repository, [listLabelSpec(labelled, lists)]));
  if (failed(created)) return created;

  return change(repository, key, `move #${key} to ${list.name}`, (issue) => {
    const present = labelsOf(issue).filter((name) => roleOfLabel(name, lists));
    const stale = present.filter((name) => roleOfLabel(name, lists) !== labelled);
    const isOpen = issue.state === 'open';
    const requests: Send[] = [];
    if (role === 'done' && isOpen)
      requests.push(updateRequest(repository, issue, { state: 'closed', state_reason: 'completed' }));
    // An issue that somebody closed in another list stays closed.
    if (labelled && !isOpen && listIdOf(issue, lists) === 'done')
      requests.push(updateRequest(repository, issue, { state: 'open' }));
    if (labelled && stale.length === present.length)
      requests.push(addLabelRequest(repository, issue.number, lists[labelled]));
    return [...requests, ...stale.map((name) => removeLabelRequest(repository, issue.number, name))];
  });
}

export function assign(
  repository: Repository,
  key: string,
  person: Person,
  assigned: boolean,
): Promise<Result> {
  return change(repository, key, `change the assignees of #${key}`, (issue) => {
    const isThere = issue.assignees?.some(({ login }) => isSameLabel(login, person.name)) ?? false;
    if (person.id === appAccount.id || isThere === assigned) return [];
    const fields = { ...repository.at, issue_number: issue.number, assignees: [person.name] };
    return [
      ({ rest }) => (assigned ? rest.issues.addAssignees(fields) : rest.issues.removeAssignees(fields)),
    ];
  });
}

export function tick(repository: Repository, key: string, criteria: readonly string[]): Promise<Result> {
  return change(repository, key, `tick the criteria of #${key}`, (issue) => {
    const body = withTicks(issue.body, criteria);
    return body === (issue.body ?? '') ? [] : [updateRequest(repository, issue, { body })];
  });
}
