// The GitHub double's routes for listing, opening and editing pull requests, and for comparing commits.
import { noCommit } from './branches.js';
import { addNew, same } from './names.js';
import { error, invalid, notFound, ok, page } from './replies.js';
import { comparisonShape, pullShape, pullSummaryShape, userShape } from './shapes.js';

export const pullRoutes = {
  'GET /repos/{owner}/{repo}/compare/{basehead}': compare,
  'GET /repos/{owner}/{repo}/pulls': listPulls,
  'POST /repos/{owner}/{repo}/pulls': createPull,
  'GET /repos/{owner}/{repo}/pulls/{pull_number}': getPull,
  'PATCH /repos/{owner}/{repo}/pulls/{pull_number}': updatePull,
  'GET /repos/{owner}/{repo}/activity': listActivity,
  'POST /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers': requestReviewers,
};

function compare({ repository, params }) {
  const [base, head] = params.basehead.split('...').map((end) => repository.commitOf(end.split(':').at(-1)));
  if (!base || !head) return notFound();
  const ahead = repository.commitsBetween(base, head);
  const behindBy = repository.commitsBetween(head, base).length;
  return ok(
    comparisonShape(repository.name, { base, mergeBase: repository.mergeBase(base, head), ahead, behindBy }),
  );
}

function listPulls(request) {
  const { state = 'open', head = '', base, direction = 'desc' } = request.query;
  // Like GitHub, it ignores a head that names no owner.
  const [owner, branch] = head.split(':');
  const pulls = request.repository.pulls
    .filter((pull) => state === 'all' || pull.state === state)
    .filter((pull) => base === undefined || pull.base === base)
    .filter(
      (pull) => branch === undefined || (pull.head === branch && same(pull.headRepo.split('/')[0], owner)),
    );
  return page(request, direction === 'desc' ? pulls.reverse() : pulls, pullSummaryShape);
}

function createPull({ repository, account, body: { title, body = '', draft = false, base, head: label } }) {
  const field = (name, code) => invalid('PullRequest', { field: name, code });
  const refuse = (message) => invalid('PullRequest', { code: 'custom', message });
  const [head, owner = repository.owner] = String(label).split(':').reverse();
  const [headSha, baseSha] = [head, base].map(repository.tipOf);
  const headRepo = [repository, repository.fork].find((each) => each && same(each.owner, owner))?.name;
  const isSame = (pull) => pull.head === head && pull.base === base && pull.headRepo === headRepo;

  if (!baseSha) return field('base', 'invalid');
  if (!headSha || !headRepo) return field('head', 'invalid');
  if (!title?.trim()) return field('title', 'missing_field');
  if ([...title].length > 256) return refuse('title is too long (maximum is 256 characters)');
  if ([...body].length > 65_536) return refuse('body is too long (maximum is 65536 characters)');
  if (draft && !repository.drafts)
    return error(422, 'Draft pull requests are not supported in this repository.');
  if (repository.pulls.some((pull) => pull.state === 'open' && isSame(pull))) {
    return refuse(`A pull request already exists for ${owner}:${head}.`);
  }
  if (repository.commitsBetween(baseSha, headSha).length === 0)
    return refuse(`No commits between ${base} and ${head}`);
  return ok(
    pullShape(repository.addPull({ title, body, head, headRepo, base, draft, author: account.login })),
    201,
  );
}

/** While a test leaves `pull.isUncomputed` set, GitHub has not yet worked out whether it can be merged. */
function getPull({ repository, pull }) {
  const isKnown = pull.state === 'open' && !pull.isUncomputed;
  return ok(pullShape(pull, isKnown ? repository.mergeStateOf(pull) : 'unknown'));
}

function updatePull({ repository, pull, account, body: { base, state, ...text } }) {
  const refuse = (message) => invalid('PullRequest', { code: 'invalid', field: 'base', message });
  if (base !== undefined && base !== pull.base) {
    if (pull.state !== 'open') return refuse('Cannot change the base branch of a closed pull request.');
    if (!repository.tipOf(base)) return refuse(`Proposed base branch '${base}' was not found`);
    if (repository.commitsBetween(repository.tipOf(base), pull.sha).length === 0)
      return refuse(`There are no new commits between base branch '${base}' and head branch '${pull.head}'`);
    repository.retarget(pull, base, account.login);
  }
  repository.editIssue(pull.number, text, account.login);
  if (state === 'closed' && pull.state === 'open') repository.closePull(pull.number, { by: account.login });
  return ok(pullShape(pull));
}

/** Newest first, and only the first page. */
function listActivity({ repository, query: { ref, per_page: size = 30 } }) {
  if (repository.isOld) return notFound();
  const moves = repository.activity.filter(
    ({ branch }) => !ref || [branch, `refs/heads/${branch}`].includes(ref),
  );
  const shape = ({ id, branch, before, after, at }) => ({
    id,
    node_id: `A_${id}`,
    before,
    after,
    ref: `refs/heads/${branch}`,
    timestamp: at,
    activity_type: before === noCommit ? 'branch_creation' : after === noCommit ? 'branch_deletion' : 'push',
    actor: userShape('maintainer'),
  });
  return ok(moves.reverse().slice(0, Math.min(size, 100)).map(shape));
}

function requestReviewers({ repository, pull, body: { reviewers = [], team_reviewers: teams = [] } }) {
  const areAmong = (names, known) => names.every((name) => known.some((other) => same(name, other)));
  if (reviewers.some((login) => same(login, pull.author))) {
    return error(422, 'Review cannot be requested from pull request author.');
  }
  if (!areAmong(reviewers, repository.collaborators) || !areAmong(teams, repository.teams)) {
    return error(422, 'Reviews may only be requested from collaborators.');
  }
  addNew(pull.reviewers, reviewers);
  addNew(pull.teams, teams);
  return ok(pullSummaryShape(pull), 201);
}
