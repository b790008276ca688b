// The handlers of the effects that move, assign and comment on a run's ticket.
import type { TicketDigests } from '../../model/escalation.ts';
import { failed, isTransient, type Result } from '../../model/failure.ts';
import { findList } from '../../model/lists.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import type { RunSpec } from '../../model/state.ts';
import { localSource } from '../../model/ticket.ts';
import { blocks } from '../../support/markdown.ts';
import { commentKey } from '../../triage/comments.ts';
import { criteriaRecord } from '../../triage/criteria.ts';
import { digestFields } from '../../triage/drift.ts';
import { statusComment, statusCommentKey } from '../../workflow/ticket-comments.ts';
import type { EffectContext, EffectHandler, EffectOutcome } from '../context.ts';
import { lastProof } from '../stored-artifacts.ts';
import { readStoredTicket } from './read.ts';
import { checkIsSameTicket, repairRevertedStatus } from './reverted-status.ts';

type TrackedTicket = NonNullable<RunSpec['card']>;
type TicketAction = (tracker: Tracker, tracked: TrackedTicket) => Promise<Result>;

async function withTracker({ services, state }: EffectContext, action: TicketAction): Promise<Result> {
  const tracked = state.work.card;
  if (!tracked) return undefined;
  const tracker = await services.tracker(tracked.source);
  if (failed(tracker)) return tracker;
  const ticket =
    tracked.source === localSource ? checkIsSameTicket(await tracker.ticket(tracked.key), state) : undefined;
  return failed(ticket) ? ticket : action(tracker, tracked);
}

async function updateTicket(context: EffectContext, action: TicketAction): Promise<EffectOutcome> {
  const problem = await withTracker(context, action);
  if (problem?.kind === 'missing')
    return { type: 'card-updated', warning: `The ticket could not be updated. ${problem.cause}` };
  return problem ?? { type: 'card-updated' };
}

async function postStatus(context: EffectContext, tracker: Tracker, key: string): Promise<Result> {
  const text = blocks(statusComment(context.state), criteriaRecord(await readStoredTicket(context)));
  return tracker.comment(key, statusCommentKey, text);
}

/** Moves the ticket to the doing list and assigns it. */
export const takeTicket: EffectHandler<'take-card'> = async (context) => {
  let digests: TicketDigests | undefined;
  let commentsRead: string[] | undefined;
  const problem = await withTracker(context, async (tracker, { key, lists, me }) => {
    const ticket =
      (await tracker.move(key, lists.doing)) ??
      (await tracker.assign(key, me, true)) ??
      (await tracker.ticket(key));
    if (failed(ticket)) return ticket;
    // Digest the text as it was at the claim, so that an edit just after the claim is noticed too.
    const { title, description, criteria, comments } = (await readStoredTicket(context)) ?? ticket;
    const { labels } = context.services.settings.conductor;
    digests = digestFields({ ...ticket, title, description, criteria }, me, labels);
    if (!context.state.work.rework) commentsRead = comments.map(commentKey);
    return undefined;
  });
  if (!problem) return { type: 'card-taken', card: digests, commentsRead };
  return isTransient(problem) ? problem : { type: 'claim-refused', failure: problem };
};

export const updateStatus: EffectHandler<'update-status'> = async (context) => {
  const { state } = context;
  let warning: string | undefined;
  const result = await updateTicket(context, async (tracker, { key }) => {
    const repairMessage = await repairRevertedStatus(tracker, state);
    if (failed(repairMessage)) return repairMessage;
    warning = repairMessage;
    return postStatus(context, tracker, key);
  });
  return warning !== undefined && !failed(result) ? { type: 'card-updated', warning } : result;
};

export const comment: EffectHandler<'comment'> = (context, { marker, text }) =>
  updateTicket(context, (tracker, { key }) => tracker.comment(key, marker, text));

/** Ticks the proven criteria, links the pull request, and moves the ticket to the review list. */
export const finishTicket: EffectHandler<'finish-card'> = (context) =>
  updateTicket(context, async (tracker, tracked) => {
    const { outcome } = context.state;
    const url = outcome?.kind === 'pull-request' && /^https?:/.test(outcome.url) ? outcome.url : undefined;
    const proof = await lastProof(context.state, context.artifacts);
    const proven = proof?.pass
      ? proof.criteria.filter(({ isProven }) => isProven).map(({ text }) => text)
      : [];
    return (
      (proven.length > 0 ? await tracker.tick(tracked.key, proven) : undefined) ??
      (url === undefined ? undefined : await tracker.link(tracked.key, url, 'Pull request')) ??
      (await moveOutOfDoing(context, tracker, tracked, 'review')) ??
      postStatus(context, tracker, tracked.key)
    );
  });

/** Moves the ticket to the done list after a merge. It stays if there is no such list, or no merge. */
export const closeTicket: EffectHandler<'close-card'> = (context) =>
  updateTicket(context, async (tracker, { key }) => {
    const { services, state } = context;
    const board = state.fate === 'merged' ? await tracker.board() : undefined;
    if (failed(board)) return board;
    const done = board && findList(board.lists, 'done', services.settings.tracker.lists);
    const problem = done && !failed(done) ? await tracker.move(key, done) : undefined;
    return problem ?? postStatus(context, tracker, key);
  });

/** Gives the ticket back. It undoes only the changes that it finds, as a failed claim may have made none. */
export const returnTicket: EffectHandler<'return-card'> = (context) =>
  updateTicket(context, async (tracker, tracked) => {
    const { key, me, wasAssigned } = tracked;
    const ticket = await tracker.ticket(key);
    if (failed(ticket)) return ticket;
    const { outcome } = context.state;
    const staysInList = outcome?.kind === 'aborted' && outcome.leavesCard;
    const wasAssignedByClaim = !wasAssigned && ticket.assignees.some(({ id }) => id === me.id);
    return (
      (staysInList ? undefined : await moveOutOfDoing(context, tracker, tracked, 'previous')) ??
      (wasAssignedByClaim ? await tracker.assign(key, me, false) : undefined) ??
      (context.state.isCardTaken ? postStatus(context, tracker, key) : undefined)
    );
  });

/** Moves the ticket out of the doing list, unless a person has already moved it somewhere else. */
async function moveOutOfDoing(
  { services }: EffectContext,
  tracker: Tracker,
  { key, lists }: TrackedTicket,
  to: 'review' | 'previous',
): Promise<Result> {
  const ticket = await tracker.ticket(key);
  if (failed(ticket)) return ticket;
  const isUnmoved = ticket.listId === lists.doing.id || ticket.listId === lists.previous.id;
  if (!isUnmoved || ticket.listId === lists[to].id) return undefined;
  const problem = await tracker.move(key, lists[to]);
  if (!problem || isTransient(problem)) return problem;

  // The list may have been replaced since the claim.
  const board = await tracker.board();
  const list = failed(board)
    ? board
    : findList(board.lists, to === 'review' ? 'review' : 'todo', services.settings.tracker.lists);
  return failed(list) ? list : tracker.move(key, list);
}
