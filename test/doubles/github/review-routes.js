// The GitHub double's routes for reviews, comments on lines, and a pull request's files.
import { error, invalid, notFound, ok, page } from './replies.js';
import { all, api, urls, userShape } from './shapes.js';

const pullPath = '/repos/{owner}/{repo}/pulls/{pull_number}';

export const reviewRoutes = {
  [`GET ${pullPath}/files`]: (request) => page(request, request.repository.filesOf(request.pull), fileShape),
  [`GET ${pullPath}/reviews`]: listReviews,
  [`POST ${pullPath}/reviews`]: createReview,
  [`GET ${pullPath}/comments`]: listLineComments,
  [`POST ${pullPath}/comments/{comment_id}/replies`]: createReply,
};

const states = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' };
const unprocessable = (reason) => error(422, 'Unprocessable Entity', { errors: [reason] });

/** A pending review is seen only by its author. */
const visibleReviews = ({ pull, account }) =>
  pull.reviews.filter(({ state, by }) => state !== 'PENDING' || by === account.login);

function listReviews(request) {
  return page(request, visibleReviews(request), (review) => reviewShape(request.pull, review));
}

function listLineComments(request) {
  const reviews = new Set(visibleReviews(request).map(({ id }) => id));
  const comments = request.pull.lineComments.filter(({ reviewId }) => reviews.has(reviewId));
  return page(request, comments, (comment) => lineCommentShape(request.pull, comment));
}

function createReview({
  repository,
  pull,
  account,
  body: { event, body = '', comments = [], commit_id: commit },
}) {
  if (commit && !repository.commitOf(commit))
    return unprocessable('The commitOID is not part of the pull request');
  if (event !== 'APPROVE' && !body.trim() && comments.length === 0)
    return unprocessable('Body cannot be blank');
  const state = states[event] ?? 'PENDING';
  const made = repository.tryReview(pull.number, { state, by: account.login, body, comments, commit });
  return made.refusal ? unprocessable(made.refusal) : ok(reviewShape(pull, made));
}

function createReply({ repository, pull, account, params, body: { body } }) {
  const first = pull.lineComments.find(({ id }) => id === Number(params.comment_id));
  if (!first) return notFound();
  if (first.replyTo || !body.trim() || [...body].length > 65_536)
    return invalid('PullRequestReviewComment', { code: 'invalid' });
  return ok(lineCommentShape(pull, repository.replyTo(pull.number, first.id, body, account.login)), 201);
}

function authored(pull, { id, by, body, commit }) {
  const url = `${api}/repos/${pull.repo}/pulls/${pull.number}`;
  return {
    id,
    node_id: `R_${id}`,
    user: by ? userShape(by) : null,
    body,
    commit_id: commit,
    html_url: pull.html_url,
    pull_request_url: url,
    author_association: 'CONTRIBUTOR',
    _links: all({ href: url }, 'self html pull_request'),
  };
}

function reviewShape(pull, review) {
  const { state, at } = review;
  return { ...authored(pull, review), state, ...(state !== 'PENDING' && { submitted_at: at }) };
}

function lineCommentShape(pull, comment) {
  const { id, reviewId, replyTo, path, line, hunk, commit, at } = comment;
  return {
    ...authored(pull, comment),
    ...all(at, 'created_at updated_at'),
    url: `${api}/repos/${pull.repo}/pulls/comments/${id}`,
    pull_request_review_id: reviewId,
    in_reply_to_id: replyTo,
    path,
    diff_hunk: hunk,
    original_commit_id: commit,
    original_line: line,
    // The double does not track a line through later pushes. Any push makes every comment outdated.
    ...(commit === pull.sha && { line }),
  };
}

function fileShape({ path, hunks }) {
  return {
    ...urls(api, 'blob raw contents'),
    ...all(0, 'additions deletions changes'),
    sha: null,
    filename: path,
    status: 'modified',
    patch: hunks.join('\n') || undefined,
  };
}
