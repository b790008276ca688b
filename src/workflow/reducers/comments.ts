// Reducers for messages from `tflo tell`, and for comments that arrive after the last step, before the change is
// published.
import type { EventOf } from '../../model/event.ts';
import { areStepsFinished, changeSteps, redoBetween } from '../../playbooks/interpreter.ts';
import { unreadMessages } from '../../triage/comments.ts';
import type { StateChange, Context } from './context.ts';

/** A bot that comments on everything must not keep an agent busy all night. */
const maxCommentRounds = 3;

export function withCommentsRead({ commentsRead = [] }: Context, keys: string[] | undefined): StateChange {
  return keys ? { commentsRead: [...new Set([...commentsRead, ...keys])] } : {};
}

/**
 * Whether an agent should handle new comments. If not, a person is asked. That is always so once a person has
 * made the change or asked for a draft.
 */
export function canAgentHandleComments({ byHand, isUnproven, commentRounds = 0 }: Context): boolean {
  return !byHand && !isUnproven && commentRounds < maxCommentRounds;
}

export function withNewFeedback({ work }: Context, { feedback }: EventOf<'commented'>): StateChange {
  const { rework } = work;
  return rework
    ? { work: { ...work, rework: { ...rework, handled: [...rework.handled, ...feedback] } } }
    : {};
}

/** Reruns the step that makes the change. This does not count as an attempt. */
export function sendBackForComments(context: Context): StateChange {
  const id = context.work.playbook.retryFrom;
  return {
    steps: changeSteps(redoBetween(context, id), [{ id }], () => ({ isForComments: true })),
    commentRounds: (context.commentRounds ?? 0) + 1,
  };
}

export function isNewMessage({ messages = [] }: Context, { id }: EventOf<'tell'>): boolean {
  return !messages.some((message) => message.id === id);
}

/** The limit on rounds is for bots, so it starts again when a person speaks. */
export function addMessage({ messages = [] }: Context, { id, at, text }: EventOf<'tell'>): StateChange {
  return { messages: [...messages, { id, at, text }], commentRounds: undefined };
}

export function hasMessageForAgent(context: Context): boolean {
  return canAgentHandleComments(context) && unreadMessages(context).length > 0;
}

export function interruptsReview(context: Context, event: EventOf<'tell'>): boolean {
  const isReviewDue = context.pending.some(({ effect }) => effect.kind === 'run-step');
  return (
    isReviewDue &&
    isNewMessage(context, event) &&
    hasMessageForAgent({ ...context, ...addMessage(context, event) })
  );
}

/** A message can come too late for the last step. That step then runs again before the gate does. */
export function sendBackIfTold(context: Context): StateChange {
  return areStepsFinished(context) && hasMessageForAgent(context) ? sendBackForComments(context) : {};
}
