// How comments that arrive after the last step change the record.
import type { EventOf } from '../../model/event.ts';
import { changeSteps, redoBetween } from '../../playbooks/interpreter.ts';
import type { Change, Context } from './context.ts';

/** A bot that comments on everything must not keep an agent busy all night. */
const maxCommentRounds = 3;

export function withCommentsRead(
  { commentsRead = [] }: Context,
  keys: readonly string[] | undefined,
): Change {
  return keys ? { commentsRead: [...new Set([...commentsRead, ...keys])] } : {};
}

/** Otherwise a person is asked: one who did the work or asked for a draft has already taken the ticket in hand. */
export function isForAgent({ byHand, isUnproven, commentRounds = 0 }: Context): boolean {
  return !byHand && !isUnproven && commentRounds < maxCommentRounds;
}

export function withNewFeedback({ work }: Context, { feedback }: EventOf<'commented'>): Change {
  const { rework } = work;
  return rework
    ? { work: { ...work, rework: { ...rework, handled: [...rework.handled, ...feedback] } } }
    : {};
}

/** The step that makes the change runs again, which spends no attempt. */
export function sentBackForComments(context: Context): Change {
  const id = context.work.playbook.retryFrom;
  return {
    steps: changeSteps(redoBetween(context, id), [{ id }], () => ({ isForComments: true })),
    commentRounds: (context.commentRounds ?? 0) + 1,
  };
}
