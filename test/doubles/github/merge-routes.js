// The GitHub double's routes for branch rules, merging and updating a branch.
import { randomUUID } from 'node:crypto';
import { error, notFound, ok, page } from './replies.js';

const pullPath = '/repos/{owner}/{repo}/pulls/{pull_number}';

export const mergeRoutes = {
  'GET /repos/{owner}/{repo}/rules/branches/{branch}': listRules,
  [`PUT ${pullPath}/merge`]: merge,
  [`PUT ${pullPath}/update-branch`]: updateBranch,
  [`PUT ${pullPath}/merge-async`]: mergeLater,
  [`GET ${pullPath}/merge-async/{uuid}`]: finishMerge,
};

const needsQueue = (repository, branch) => repository.mergeQueue && branch === repository.defaultBranch();

function listRules(request) {
  const { repository, params } = request;
  const isListed = repository.mergeQueue !== 'protection' && needsQueue(repository, params.branch);
  return page(request, isListed ? ['deletion', 'merge_queue'] : [], (type) => ({ type }));
}

function merge({ repository, pull, account, body = {} }) {
  if (body.merge_method !== 'squash') return error(405, 'Only squash merges are allowed on this repository.');
  if (pull.state === 'open' && body.sha && body.sha !== pull.sha)
    return error(409, 'Head branch was modified. Review and try the merge again.');
  const queueRule = needsQueue(repository, pull.base)
    ? 'Changes must be made through the merge queue'
    : undefined;
  const refusal = repository.obstacleTo(pull) ?? queueRule ?? repository.mergeRefusal;
  if (refusal) return error(405, refusal);
  const isAdmin = repository.roles.get(account.login.toLowerCase()) === 'admin';
  if (!isAdmin && ['blocked', 'behind'].includes(repository.mergeStateOf(pull)))
    return error(405, 'The base branch policy prohibits the merge.');
  const sha = repository.squash(pull, account.login, {
    title: body.commit_title,
    message: body.commit_message,
  });
  return ok({ sha, merged: true, message: 'Pull Request successfully merged' });
}

function updateBranch({ repository, pull, body }) {
  if (body?.expected_head_sha && body.expected_head_sha !== pull.sha)
    return error(422, "expected head sha didn't match current head ref.");
  if (!repository.mergedTree(pull)) return error(422, 'merge conflict between base and head');
  repository.updateBranch(pull);
  return ok({ message: 'Updating pull request branch.', url: pull.html_url }, 202);
}

const outcome = (status, message, more) => ({ status, details: { message, ...more } });

function mergeLater({ repository, pull, account, body = {} }) {
  if (repository.isOld) return notFound();
  if (body.merge_action !== 'merge_queue') throw new Error('The double merges later only through the queue');
  if (pull.merged) return ok(outcome('merged', 'Pull request was merged.', { sha: pull.mergeCommit }));
  if (pull.isQueued) return ok(outcome('enqueued', 'Pull request is in the merge queue.'));
  if (pull.state !== 'open' || pull.draft)
    return ok(outcome('failed', 'Pull request is not ready to merge.'), 400);
  if (pull.mergeRequest?.result.status === 'pending') return ok(pull.mergeRequest.result, 409);
  const [uuid, sha] = [randomUUID(), body.sha ?? pull.sha];
  const options = { uuid, merge_method: 'default', merge_action: 'merge_queue', expected_head_sha: sha };
  pull.mergeRequest = {
    uuid,
    sha,
    by: account.login,
    result: outcome('pending', 'Merge request enqueued.', options),
  };
  return ok(pull.mergeRequest.result, 202);
}

/** The double performs a background merge when its result is first requested. */
function finishMerge({ repository, pull, params }) {
  const request = pull.mergeRequest;
  if (request?.uuid !== params.uuid) return notFound();
  if (request.result.status === 'pending') {
    const refusal = tryToEnqueue(repository, pull, request);
    request.result = refusal
      ? outcome('failed', refusal)
      : outcome('enqueued', 'Pull request is in the merge queue.');
  }
  return ok(request.result);
}

/** Adds a pull request to the merge queue, or returns the reason why it cannot. */
export function tryToEnqueue(repository, pull, { sha, by }) {
  if (!needsQueue(repository, pull.base)) return 'The base branch has no merge queue';
  if (pull.isQueued) return 'Pull request is already in the queue';
  if (sha && sha !== pull.sha) return 'Head branch was modified';
  return repository.obstacleTo(pull) ?? repository.mergeRefusal ?? repository.enqueue(pull, by);
}
