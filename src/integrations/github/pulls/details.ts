// Reads what the conductor needs to judge one pull request: labels, reviews, checks and whether it can merge.
import * as z from 'zod';
import { failed, isTransient, type Result } from '../../../model/failure.ts';
import { isSameLabel } from '../../../model/labels.ts';
import type { Pull, PullDetails } from '../../../model/ports/pulls.ts';
import { findLabelApplications, readEvents, type IssueEvent } from '../api/labels.ts';
import type { Repository } from '../api/repository.ts';
import { readChecks } from './checks.ts';
import { readComputedPull, toMergeState } from './list.ts';
import { readLatestReviews } from './reviews.ts';

const activityShape = z.array(z.object({ ref: z.string(), after: z.string(), timestamp: z.string() }));

export async function readDetails(
  repository: Repository,
  pull: Pull,
  approving: string,
): Promise<Result<PullDetails>> {
  const [history, reviews, found] = await Promise.all([
    readEvents(repository, pull.number),
    readLatestReviews(repository, pull.number),
    readChecks(repository, pull.head),
  ]);
  if (failed(history)) return history;
  if (failed(reviews)) return reviews;
  if (failed(found)) return found;
  const applied = await findLabelApplications(repository, history, pull.labels);
  if (failed(applied)) return applied;
  const approval = applied.find(({ name }) => isSameLabel(name, approving));
  const commit = approval?.at === undefined ? undefined : await findHeadAt(repository, pull, approval.at);
  if (failed(commit)) return commit;
  const full =
    approval && pull.state === 'open' ? await readComputedPull(repository, pull.number) : undefined;
  if (failed(full)) return full;
  const moved = history.findLast(({ event }) =>
    /^(base_ref_changed|automatic_base_change_succeeded)$/.test(event),
  );
  return {
    ...(moved && { baseChangedAt: moved.created_at }),
    applied: applied.map((each) => (each === approval && commit ? { ...each, commit } : each)),
    reviews,
    checks: found.checks.map(({ name, status }) => ({ name, status })),
    ...(found.problem && { checksProblem: found.problem }),
    ...(full && {
      mergeState: toMergeState(full, !found.isPartial),
      past: {
        labels: [...new Set(history.flatMap(({ label }) => label?.name ?? []))],
        hasDismissal: history.some(({ event }) => event === 'review_dismissed'),
      },
    }),
    isQueued: pull.state === 'open' && isInQueue(history),
  };
}

export function isInQueue(history: readonly IssueEvent[]): boolean {
  const last = history.findLast(({ event }) =>
    /^(added_to|removed_from)_merge_queue$|^(closed|merged)$/.test(event),
  );
  return last?.event === 'added_to_merge_queue';
}

/** Finds the branch's head at `time`, from GitHub's record of pushes. A commit's own dates can be forged. */
async function findHeadAt({ getIfAny }: Repository, pull: Pull, time: string) {
  // A branch of the same name in this repository is unrelated to the fork's branch.
  if (pull.isFork) return undefined;
  const ref = `refs/heads/${pull.branch}`;
  const query = { ref, direction: 'desc', per_page: 100 };
  const newestFirst = await getIfAny(`read the pushes to ${pull.branch}`, activityShape, 'activity', query);
  if (failed(newestFirst)) return isTransient(newestFirst) ? newestFirst : undefined;
  const secondOf = (text: string) => Math.floor(Date.parse(text) / 1000);
  const last = newestFirst?.find((push) => push.ref === ref && secondOf(push.timestamp) <= secondOf(time));
  // A push in the same second may have come before or after `time`. A commit of zeros is a deleted branch.
  const isKnown = last && secondOf(last.timestamp) < secondOf(time) && /[^0]/.test(last.after);
  return isKnown ? last.after : undefined;
}
