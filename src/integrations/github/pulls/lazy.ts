import type { Result } from '../../../model/failure.ts';
import type { Pulls } from '../../../model/ports/pulls.ts';
import { putComment } from '../api/comments.ts';
import { ensureLabels, setLabel } from '../api/labels.ts';
import type { Repository } from '../api/repository.ts';
import { readDetails } from './details.ts';
import { readFeedback } from './feedback.ts';
import { endedFor, getPull, listOpenPulls, retarget } from './list.ts';
import { dequeue } from './merge-queue.ts';
import { mergePull } from './merge.ts';
import { editPullRequest } from './open.ts';
import { postReply, postReview } from './review-writes.ts';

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
