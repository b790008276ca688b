// Plans a rework: collects the failed checks and the unread comments, and chooses the commit to start from.
import { findCommitRemovedFromBase } from '../../effects/base/changes.ts';
import { maxFeedbackPoints } from '../../effects/pull-request/feedback.ts';
import { titleFor } from '../../effects/pull-request/titles.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Feedback } from '../../model/ports/pulls.ts';
import { maxReworks } from '../../model/run.ts';
import type { Services } from '../../model/services.ts';
import type { State } from '../../model/state.ts';
import { oneLine } from '../../support/text.ts';
import { commentKey, unreadComments } from '../../triage/comments.ts';
import { fetchTip, forkPoint } from '../read/change.ts';
import type { Planner } from './plan.ts';

export const planRework: Planner = async ({ services, pulls, pull, published, request, scope }) => {
  const { trial, marker } = request;
  const { repository } = services;
  const { work } = published.state;
  if (published.reworks >= maxReworks)
    return {
      why: `It has had its ${maxReworks} reworks, so a person must take it from here.`,
      hold: 'needs-human',
    };
  const said = await pulls.feedback(pull);
  if (failed(said)) return said;
  const failures = said.filter(({ kind }) => kind === 'check').slice(0, maxFeedbackPoints / 2);
  const isTrial = trial?.head === pull.head && !work.stackedOn;
  if (isTrial)
    failures.push({ id: 'trial', kind: 'check', by: `merged with ${pull.base}`, text: trial.output });
  const tip = await fetchTip(repository, pull.base);
  if (failed(tip) && !work.stackedOn) return tip;
  const removed =
    !failed(tip) &&
    pull.base === work.base &&
    (await findCommitRemovedFromBase(repository, {
      branch: pull.base,
      base: work.baseCommit,
      commit: pull.head,
      tip,
    }));
  if (failed(removed)) return removed;
  if (removed) failures.push(forcePushFeedback(pull.base));
  const onTicket = await unreadOnTicket(services, published.state);
  if (failed(onTicket)) return onTicket;
  const comments = [
    ...onTicket,
    ...said.filter(({ kind, id }) => kind !== 'check' && !work.rework?.handled.includes(id)),
  ];
  const feedback = [...comments.slice(0, maxFeedbackPoints - failures.length), ...failures];
  if (feedback.length === 0)
    return {
      why: 'There is nothing to rework: no check has failed, and no collaborator has said anything new.',
    };
  if (work.stackedOn)
    return {
      base: work.base,
      baseCommit: work.baseCommit,
      stackedOn: work.stackedOn,
      start: pull.head,
      feedback,
    };

  if (failed(tip)) return tip;
  // Commits that a force-push removed from the base are not the ticket's, so the round rebases before its
  // gate.
  if (!isTrial || removed) {
    const baseCommit = removed || (await forkPoint(repository, tip, pull));
    return failed(baseCommit) ? baseCommit : { base: pull.base, baseCommit, start: pull.head, feedback };
  }
  // The trial's failure appears only with the base merged in, so the rework starts from that merge.
  const message = titleFor(services.settings.titles.commit, work, `merge ${pull.base}`);
  const merged = await services.worktrees.combine({
    kind: 'merge',
    commit: pull.head,
    onto: tip,
    message,
    holder: marker,
    scope,
  });
  if (failed(merged)) return merged;
  return 'commit' in merged
    ? { base: pull.base, baseCommit: tip, start: merged.commit, feedback }
    : { why: conflictText(pull.base, merged.conflicts), hold: 'needs-restack' };
};

/** Returns the ticket's unread comments. `card` is the stored key for the ticket's place on the tracker. */
async function unreadOnTicket(
  services: Services,
  { work: { card }, commentsRead }: State,
): Promise<Result<Feedback[]>> {
  if (!card) return [];
  const tracker = await services.tracker(card.source);
  const ticket = failed(tracker) ? tracker : await tracker.ticket(card.key);
  if (failed(ticket)) return ticket.kind === 'missing' ? [] : ticket;
  return unreadComments(ticket, commentsRead).map((comment) => ({
    id: `card-${commentKey(comment)}`,
    kind: 'card',
    by: comment.author,
    text: comment.text,
  }));
}

function forcePushFeedback(base: string): Feedback {
  const text = `${base} was force-pushed. tflo rebases the branch itself after this step, so change nothing for this point.`;
  return { id: 'force-push', kind: 'check', by: `up to date with ${base}`, text };
}

export function conflictText(base: string, files: readonly string[]): string {
  return `It conflicts with ${base} in ${oneLine(files.join(', '), 500)}, and tflo resolves no conflict.`;
}
