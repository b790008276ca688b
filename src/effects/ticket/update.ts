import type { CardSeen } from '../../model/escalation.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, isTransient, type Result } from '../../model/failure.ts';
import { findList } from '../../model/lists.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import type { RunSpec } from '../../model/state.ts';
import { localSource } from '../../model/ticket.ts';
import { commentKey } from '../../triage/comments.ts';
import { seenOf } from '../../triage/drift.ts';
import { statusComment, statusMarker } from '../../workflow/ticket-comments.ts';
import type { EffectContext, EffectHandler } from '../context.ts';
import { lastProof } from '../stored-artifacts.ts';
import { storedTicket } from './read.ts';
import { asOwnTicket, repairIfTakenBack } from './taken-back.ts';

type Card = NonNullable<RunSpec['card']>;
type Action = (tracker: Tracker, card: Card) => Promise<Result>;

async function onCard({ services, state }: EffectContext, action: Action): Promise<Result> {
  const { card } = state.work;
  if (!card) return undefined;
  const tracker = await services.tracker(card.source);
  if (failed(tracker)) return tracker;
  const ticket = card.source === localSource ? asOwnTicket(await tracker.ticket(card.key), state) : undefined;
  return failed(ticket) ? ticket : action(tracker, card);
}

async function updateCard(context: EffectContext, action: Action): Promise<Result<EffectResult>> {
  const problem = await onCard(context, action);
  if (problem?.kind === 'missing')
    return { type: 'card-updated', warning: `The card could not be updated. ${problem.cause}` };
  return problem ?? { type: 'card-updated' };
}

export const takeCard: EffectHandler<'take-card'> = async (context) => {
  let card: CardSeen | undefined;
  let commentsRead: string[] | undefined;
  const problem = await onCard(context, async (tracker, { key, lists, me }) => {
    const ticket =
      (await tracker.move(key, lists.doing)) ??
      (await tracker.assign(key, me, true)) ??
      (await tracker.ticket(key));
    if (failed(ticket)) return ticket;
    // Its words are those that were claimed, so that an edit just after the claim is noticed too.
    const { title, description, criteria, comments } = (await storedTicket(context)) ?? ticket;
    card = seenOf(
      { ...ticket, title, description, criteria },
      me,
      context.services.settings.conductor.labels,
    );
    if (!context.state.work.rework) commentsRead = comments.map(commentKey);
    return undefined;
  });
  if (!problem) return { type: 'card-taken', card, commentsRead };
  return isTransient(problem) ? problem : { type: 'claim-refused', failure: problem };
};

export const updateStatus: EffectHandler<'update-status'> = async (context) => {
  const { state } = context;
  let warning: string | undefined;
  const report = await updateCard(context, async (tracker, { key }) => {
    const repair = await repairIfTakenBack(tracker, state);
    if (failed(repair)) return repair;
    warning = repair;
    return tracker.comment(key, statusMarker, statusComment(state));
  });
  return warning !== undefined && !failed(report) ? { type: 'card-updated', warning } : report;
};

export const comment: EffectHandler<'comment'> = (context, { marker, text }) =>
  updateCard(context, (tracker, { key }) => tracker.comment(key, marker, text));

export const finishCard: EffectHandler<'finish-card'> = (context) =>
  updateCard(context, async (tracker, card) => {
    const { outcome } = context.state;
    const url = outcome?.kind === 'pull-request' && /^https?:/.test(outcome.url) ? outcome.url : undefined;
    const proof = await lastProof(context.state, context.artifacts);
    const proven = proof?.pass
      ? proof.criteria.filter(({ isProven }) => isProven).map(({ text }) => text)
      : [];
    return (
      (proven.length > 0 ? await tracker.tick(card.key, proven) : undefined) ??
      (url === undefined ? undefined : await tracker.link(card.key, url, 'Pull request')) ??
      (await moveOn(context, tracker, card, 'review')) ??
      tracker.comment(card.key, statusMarker, statusComment(context.state))
    );
  });

/** A board need not have a done list. Then, as when the pull request was closed, the card stays. */
export const closeCard: EffectHandler<'close-card'> = (context) =>
  updateCard(context, async (tracker, { key }) => {
    const { services, state } = context;
    const board = state.fate === 'merged' ? await tracker.board() : undefined;
    if (failed(board)) return board;
    const done = board && findList(board.lists, 'done', services.settings.tracker.lists);
    const problem = done && !failed(done) ? await tracker.move(key, done) : undefined;
    return problem ?? tracker.comment(key, statusMarker, statusComment(state));
  });

/** Undoes only what the claim did, and only where it still stands: a failed claim may have done nothing. */
export const returnCard: EffectHandler<'return-card'> = (context) =>
  updateCard(context, async (tracker, card) => {
    const { key, me, wasAssigned } = card;
    const ticket = await tracker.ticket(key);
    if (failed(ticket)) return ticket;
    const { outcome } = context.state;
    const staysPut = outcome?.kind === 'aborted' && outcome.leavesCard;
    const isOurs = !wasAssigned && ticket.assignees.some(({ id }) => id === me.id);
    return (
      (staysPut ? undefined : await moveOn(context, tracker, card, 'previous')) ??
      (isOurs ? await tracker.assign(key, me, false) : undefined) ??
      (context.state.isCardTaken
        ? tracker.comment(key, statusMarker, statusComment(context.state))
        : undefined)
    );
  });

/** Moves the card out of the doing list. One that a person has put somewhere else stays there. */
async function moveOn(
  { services }: EffectContext,
  tracker: Tracker,
  { key, lists }: Card,
  to: 'review' | 'previous',
): Promise<Result> {
  const ticket = await tracker.ticket(key);
  if (failed(ticket)) return ticket;
  const isWhereLeft = ticket.listId === lists.doing.id || ticket.listId === lists.previous.id;
  if (!isWhereLeft || ticket.listId === lists[to].id) return undefined;
  const problem = await tracker.move(key, lists[to]);
  if (!problem || isTransient(problem)) return problem;

  // The list may have been replaced since the claim.
  const board = await tracker.board();
  const list = failed(board)
    ? board
    : findList(board.lists, to === 'review' ? 'review' : 'todo', services.settings.tracker.lists);
  return failed(list) ? list : tracker.move(key, list);
}
