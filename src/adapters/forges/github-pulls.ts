import type { Result } from '../../model/failure.ts';
import type { Pulls } from '../../model/ports/pulls.ts';
import { putComment } from '../github/comments.ts';
import { readFeedback } from '../github/feedback.ts';
import { ensureLabels, setLabel } from '../github/labels.ts';
import { dequeue } from '../github/merge-queue.ts';
import { mergePull } from '../github/merge.ts';
import { readDetails } from '../github/pull-details.ts';
import { endedFor, getPull, listOpenPulls, retarget } from '../github/pull-list.ts';
import type { Repository } from '../github/repository.ts';
import { postReply, postReview } from '../github/review-writes.ts';
import { editPullRequest } from './github-pull-request.ts';

type WithRepository = <T>(work: (repository: Repository) => Promise<Result<T>>) => Promise<Result<T>>;

export function createGitHubPulls(withRepository: WithRepository): Pulls {
  const bound =
    <Args extends unknown[], T>(work: (repository: Repository, ...args: Args) => Promise<Result<T>>) =>
    (...args: Args) =>
      withRepository((repository) => work(repository, ...args));
  return {
    list: bound(listOpenPulls),
    get: bound(getPull),
    details: bound(readDetails),
    feedback: bound(readFeedback),
    label: bound(setLabel),
    ensureLabels: bound(ensureLabels),
    comment: bound(putComment),
    review: bound(postReview),
    reply: bound(postReply),
    isByWriter: bound(({ people }, { author }) =>
      people.isWriter(author === undefined ? null : { login: author }),
    ),
    endedFor: bound(endedFor),
    dequeue: bound(dequeue),
    edit: bound(editPullRequest),
    retarget: bound(retarget),
    merge: bound(mergePull),
  };
}
