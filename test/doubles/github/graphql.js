// The part of GitHub's GraphQL API that tflo uses.
import { tryToEnqueue } from './merge-routes.js';
import { ok } from './replies.js';
import { execute, firstOf, refusal } from './schema.js';
import { pullSummaryShape } from './shapes.js';

export const graphQlRoute = 'POST /graphql';

export function answerGraphQl({ repositories, account, body }) {
  const [own] = repositories;
  return ok(
    execute(body, {
      // Unlike an actor's, the login of a viewer that is a bot keeps its "[bot]".
      viewer: { login: account.login },
      repository: (args) => repositoryOf(repositories, args),
      enqueuePullRequest: ({ input }) => enqueue(own, account, input),
      dequeuePullRequest: ({ input }) => dequeue(own, account, input),
    }),
  );
}

const unresolved = (what) => refusal('NOT_FOUND', `Could not resolve to ${what}.`);
const entryOf = (pull) => ({ mergeQueueEntry: { id: `MQE_${pull.number}` } });

function pullOf(repository, id) {
  const pull = repository.pulls.find((each) => pullSummaryShape(each).node_id === id);
  if (!pull) throw unresolved('a node');
  return pull;
}

function enqueue(repository, account, { pullRequestId, expectedHeadOid }) {
  const pull = pullOf(repository, pullRequestId);
  const message = tryToEnqueue(repository, pull, { sha: expectedHeadOid, by: account.login });
  if (message) throw refusal('UNPROCESSABLE', message);
  return entryOf(pull);
}

function dequeue(repository, account, { id }) {
  const pull = pullOf(repository, id);
  if (!pull.isQueued) throw refusal('UNPROCESSABLE', 'It is not in the queue');
  repository.dequeue(pull.number, account.login);
  return entryOf(pull);
}

function repositoryOf(repositories, { owner, name }) {
  const repository = repositories.find((each) => each.name === `${owner}/${name}`);
  if (!repository) throw unresolved('a Repository');
  return { issue: ({ number }) => issueOf(repository.issue(number)) };
}

function issueOf(issue) {
  if (!issue || issue.isPull || issue.isDeleted) throw unresolved('an Issue');
  const edits = issue.edits.toReversed().map(({ by, at }) => ({
    editedAt: at,
    editor: by && { __typename: by.endsWith('[bot]') ? 'Bot' : 'User', login: by.replace('[bot]', '') },
  }));
  return { body: issue.body ?? '', userContentEdits: (args) => firstOf(edits, args) };
}
