// Reads what the conductor needs to judge one pull request: labels, reviews, checks and whether it can merge.
import * as z from 'zod';
import { failed, isTransient, type Result } from '../../../model/failure.ts';
import { isSameLabel } from '../../../model/labels.ts';
import type { Pull, PullDetails } from '../../../model/ports/pulls.ts';
import { findLabelApplications, readEvents, type IssueEvent } from '../api/labels.ts';
import type { Repository } from '../api/repository.ts';
import { readChecks } from './checks.ts';
import { readWithMergeState, toMergeState } from './list.ts';
import { readLatestReviews } from './reviews.ts';

const activityShape = z.array(z.object({ ref: z.string(), after: z.string(), timestamp: z.string() }));

export async function readDetails(
  repository: Repository,
  pull: Pull,
  approvalLabel: string,
): Promise<Result<PullDetails>> {
  const [events, reviews, checkResults] = await Promise.all([
    readEvents(repository, pull.number),
    readLatestReviews(repository, pull.number),
    readChecks(repository, pull.head),
  ]);
  if (failed(events)) return events;
  if (failed(reviews)) return reviews;
  if (failed(checkResults)) return checkResults;
  const applied = await findLabelApplications(repository, events, pull.labels);
  if (failed(applied)) return applied;
  const approval = applied.find(({ name }) => isSameLabel(name, approvalLabel));
  const approvedCommit =
    approval?.at === undefined ? undefined : await findHeadAt(repository, pull, approval.at);
  if (failed(approvedCommit)) return approvedCommit;
  const fullPull =
    approval && pull.state === 'open' ? await readWithMergeState(repository, pull.number) : undefined;
  if (failed(fullPull)) return fullPull;
  const baseChange = events.findLast(({ event }) =>
    /^(base_ref_changed|automatic_base_change_succeeded)$/.test(event),
  );
  return {
    ...(baseChange && { baseChangedAt: baseChange.created_at }),
    applied: applied.map((each) =>
      each === approval && approvedCommit ? { ...each, commit: approvedCommit } : each,
    ),
    reviews,
    checks: checkResults.checks.map(({ name, status }) => ({ name, status })),
    ...(checkResults.problem && { checksProblem: checkResults.problem }),
    ...(fullPull && {
      mergeState: toMergeState(fullPull, !checkResults.isPartial),
      past: {
        labels: [...new Set(events.flatMap(({ label }) => label?.name ?? []))],
        hasDismissal: events.some(({ event }) => event === 'review_dismissed'),
      },
    }),
    isQueued: pull.state === 'open' && isInQueue(events),
  };
}

export function isInQueue(events: readonly IssueEvent[]): boolean {
  const last = events.findLast(({ event }) =>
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
