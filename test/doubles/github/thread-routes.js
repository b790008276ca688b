// The GitHub double's routes for labels, comments and events, which issues and pull requests share.
import { commentShape, eventShape } from './issue-shapes.js';
import { same } from './names.js';
import { error, invalid, notFound, ok, page } from './replies.js';
import { labelShape } from './shapes.js';

const issuePath = '/repos/{owner}/{repo}/issues/{issue_number}';

export const threadRoutes = {
  'GET /repos/{owner}/{repo}/labels': (request) =>
    page(request, request.repository.labels, ({ name }) => labelShape(name)),
  'POST /repos/{owner}/{repo}/labels': createLabel,
  'PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}': updateComment,
  [`GET ${issuePath}/labels`]: (request) => page(request, request.issue.labels, labelShape),
  [`POST ${issuePath}/labels`]: addLabels,
  [`DELETE ${issuePath}/labels/{name}`]: removeLabel,
  [`GET ${issuePath}/events`]: (request) => page(request, request.issue.events, eventShape),
  [`GET ${issuePath}/comments`]: (request) =>
    page(request, request.issue.comments, (comment) => commentShape(request.issue, comment)),
  [`POST ${issuePath}/comments`]: createComment,
};

const badLabel = (field, code = 'invalid') => invalid('Label', { field, code });

function createLabel({ repository, body: { name, color, description = '' } }) {
  if (name.length > 50) return badLabel('name');
  if (description.length > 100) return badLabel('description');
  if (!/^[0-9a-f]{6}$/i.test(color)) return badLabel('color');
  if (repository.labels.some((label) => same(label.name, name))) return badLabel('name', 'already_exists');
  repository.addLabel(name, { color, description });
  return ok(labelShape(name), 201);
}

function addLabels({ repository, issue, account, body: { labels = [] } }) {
  if (labels.some((name) => name.length > 50)) return badLabel('name');
  for (const name of labels) repository.label(issue.number, name, account.login);
  return ok(issue.labels.map(labelShape));
}

function removeLabel({ repository, issue, account, params: { name } }) {
  if (!issue.labels.some((label) => same(label, name))) return error(404, 'Label does not exist');
  repository.unlabel(issue.number, name, account.login);
  return ok(issue.labels.map(labelShape));
}

function refuseComment(body) {
  const refuse = (message) => invalid('IssueComment', { code: 'custom', field: 'body', message });
  if (!body.trim()) return refuse('Body cannot be blank');
  return [...body].length > 65_536 ? refuse('Body is too long (maximum is 65536 characters)') : undefined;
}

function createComment({ repository, issue, account, body: { body } }) {
  return (
    refuseComment(body) ?? ok(commentShape(issue, repository.comment(issue.number, body, account.login)), 201)
  );
}

function updateComment({ repository, params, body: { body } }) {
  const isIt = ({ id }) => id === Number(params.comment_id);
  const issue = repository.issues.find(({ comments }) => comments.some(isIt));
  if (!issue) return notFound();
  const refusal = refuseComment(body);
  if (refusal) return refusal;
  const comment = Object.assign(issue.comments.find(isIt), { body, updatedAt: repository.touch(issue) });
  return ok(commentShape(issue, comment));
}
