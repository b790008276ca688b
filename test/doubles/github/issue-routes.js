// The GitHub double's routes for issues, assignees, sub-issues and dependencies.
import { issueShape } from './issue-shapes.js';
import { addNew, same } from './names.js';
import { invalid, notFound, ok, page, pageByCursor } from './replies.js';

const issuePath = '/repos/{owner}/{repo}/issues/{issue_number}';

export const issueRoutes = {
  'GET /repos/{owner}/{repo}/issues': listIssues,
  'POST /repos/{owner}/{repo}/issues': createIssue,
  [`GET ${issuePath}`]: ({ repository, issue }) => ok(issueShape(issue, repository)),
  [`PATCH ${issuePath}`]: updateIssue,
  [`POST ${issuePath}/assignees`]: addAssignees,
  [`DELETE ${issuePath}/assignees`]: removeAssignees,
  [`GET ${issuePath}/sub_issues`]: listRelated('subIssues'),
  [`POST ${issuePath}/sub_issues`]: relate('subIssues', 'sub_issue_id'),
  [`GET ${issuePath}/dependencies/blocked_by`]: listRelated('blockedBy'),
  [`POST ${issuePath}/dependencies/blocked_by`]: relate('blockedBy', 'issue_id'),
};

/** As on GitHub, the list includes pull requests. */
function listIssues(request) {
  const { repository, query } = request;
  const { state = 'open', direction = 'desc', since } = query;
  const issues = repository.issues
    .filter((issue) => !issue.isDeleted && (state === 'all' || issue.state === state))
    .filter(({ updatedAt }) => since === undefined || Date.parse(updatedAt) >= Date.parse(since));
  return pageByCursor(request, direction === 'desc' ? issues.reverse() : issues, (issue) =>
    issueShape(issue, repository),
  );
}

function refuseText({ title, body }) {
  if (title !== undefined && (!title.trim() || [...title].length > 256))
    return invalid('Issue', { field: 'title', code: 'invalid' });
  return [...(body ?? '')].length > 65_536 ? invalid('Issue', { field: 'body', code: 'invalid' }) : undefined;
}

function createIssue({ repository, account, body: { title, body = '', labels = [] } }) {
  const create = () => repository.addIssue({ title, body, labels, by: account.login });
  return refuseText({ title, body }) ?? ok(issueShape(create(), repository), 201);
}

function updateIssue({ repository, issue, account, body }) {
  const refusal = refuseText(body);
  if (refusal) return refusal;
  repository.editIssue(issue.number, body, account.login);
  if (body.state === 'closed') repository.closeIssue(issue.number, account.login, body.state_reason);
  if (body.state === 'open') repository.reopenIssue(issue.number, account.login);
  return ok(issueShape(issue, repository));
}

/** Like GitHub, this silently skips users who cannot be assigned. */
function addAssignees({ repository, issue, account, body: { assignees } }) {
  const canBe = (login) => !['none', 'read', undefined].includes(repository.roles.get(login.toLowerCase()));
  if (addNew(issue.assignees, assignees.filter(canBe)) > 0)
    repository.record(issue, 'assigned', account.login);
  return ok(issueShape(issue, repository), 201);
}

function removeAssignees({ repository, issue, account, body: { assignees } }) {
  issue.assignees = issue.assignees.filter((login) => !assignees.some((other) => same(login, other)));
  repository.record(issue, 'unassigned', account.login);
  return ok(issueShape(issue, repository));
}

function listRelated(relation) {
  return (request) =>
    request.repository.isOld
      ? notFound()
      : page(request, request.issue[relation], (issue) => issueShape(issue));
}

function relate(relation, field) {
  return ({ repository, issue, body }) => {
    const other = repository.issues.find(({ id, isPull }) => id === body[field] && !isPull);
    if (repository.isOld || !other) return notFound();
    if (other === issue || issue[relation].includes(other) || issue[relation].length >= 100)
      return invalid('Issue', { field, code: 'invalid' });
    issue[relation].push(other);
    repository.touch(issue);
    return ok(issueShape(issue), 201);
  };
}
