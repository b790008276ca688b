// The GitHub double's reviews of pull requests, and their comments on lines.
import { git } from '../../helpers/scratch.js';

export function createReviews({ bare, pull: pullOf, nextId, touch, record, tipOf }) {
  /** Returns each file's hunks, in the diff from the merge base. */
  function filesOf(pull, commit = pull.sha) {
    const range = `${tipOf(pull.base)}...${commit}`;
    const names = git(bare, 'diff', '--name-only', '-z', range).split('\0').filter(Boolean);
    const patches = git(bare, 'diff', range).split(/\n(?=diff --git )/);
    return names.map((path, index) => ({ path, hunks: patches[index].split(/\n(?=@@ )/).slice(1) }));
  }

  /** Returns the hunk up to that line of the new file, or undefined if the diff does not show the line. */
  function hunkAt(files, { path, line }) {
    for (const hunk of files.find((file) => file.path === path)?.hunks ?? []) {
      const rows = hunk.split('\n');
      let number = Number(/\+(\d+)/.exec(hunk)[1]) - 1;
      const index = rows.findIndex((row) => /^[ +]/.test(row) && ++number === line);
      if (index > 0) return rows.slice(0, index + 1).join('\n');
    }
    return undefined;
  }

  /**
   * `state` is APPROVED, CHANGES_REQUESTED, COMMENTED or PENDING. Returns the review with its `comments`, or
   * `{ refusal }` if GitHub would refuse it.
   */
  function tryReview(number, { state = 'COMMENTED', by = 'maintainer', body = '', comments = [], commit }) {
    const pull = pullOf(number);
    const verb = { APPROVED: 'approve', CHANGES_REQUESTED: 'request changes on' }[state];
    if (!verb && !['COMMENTED', 'PENDING'].includes(state)) throw new Error(`No review is "${state}"`);
    if (verb && by === pull.author) return { refusal: `Review Can not ${verb} your own pull request` };
    if (pull.reviews.some((other) => other.state === 'PENDING' && other.by === by))
      return { refusal: 'User can only have one pending review per pull request' };
    if ([{ body }, ...comments].some((each) => [...each.body].length > 65_536))
      return { refusal: 'Body is too long (maximum is 65536 characters)' };
    const files = comments.length > 0 ? filesOf(pull, commit) : [];
    const placed = comments.map((comment) => ({ ...comment, hunk: hunkAt(files, comment) }));
    if (placed.some(({ hunk }) => !hunk)) return { refusal: 'Line could not be resolved' };
    const made = { id: nextId(), state, by, body, commit: commit ?? pull.sha, at: touch(pull) };
    const shared = { by, reviewId: made.id, commit: made.commit, at: made.at };
    made.comments = placed.map((comment) => ({ ...comment, ...shared, id: nextId() }));
    pull.reviews.push(made);
    pull.lineComments.push(...made.comments);
    return made;
  }

  function review(number, fields = {}) {
    const made = tryReview(number, fields);
    if (made.refusal) throw new Error(`GitHub would refuse that review: ${made.refusal}`);
    return made;
  }

  /** As on GitHub, a reply comes in a review of its own, which has no body. */
  function replyTo(number, commentId, body, by = 'maintainer') {
    const { lineComments } = pullOf(number);
    const { id: reviewId, at } = review(number, { by });
    const first = lineComments.find(({ id }) => id === commentId);
    const made = { ...first, id: nextId(), replyTo: commentId, body, by, reviewId, at };
    lineComments.push(made);
    return made;
  }

  /** Dismisses a review. Without an id, it dismisses the last approval or request for changes. */
  function dismiss(number, reviewId) {
    const pull = pullOf(number);
    const isIt = ({ id, state }) => (reviewId ? id === reviewId : /APPROVED|CHANGES/.test(state));
    const found = pull.reviews.findLast(isIt);
    const dismissed = { review_id: found.id, state: found.state.toLowerCase(), dismissal_message: null };
    found.state = 'DISMISSED';
    record(pull, 'review_dismissed', 'maintainer', { dismissed });
  }

  return { asPeople: { review, replyTo, dismiss }, tryReview, replyTo, filesOf };
}
