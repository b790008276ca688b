// The types that all reducers share. A reducer is a pure function that returns the fields to change.
import { isBackgroundEffect } from '../../model/effect.ts';
import { isQuestionCommentKey } from '../../model/escalation.ts';
import type { PendingEffect, State } from '../../model/state.ts';

/** XState holds the phase as the machine's state value, and the rest of the ticket's state as its context. */
export type Context = Omit<State, 'phase'>;
export type StateChange = Partial<Context>;

/** Drops the pending effects, except updates to the tracker or to memory. The runtime then stops any that are running. */
export function cancelPendingWork({ pending }: Context): StateChange {
  return { pending: withoutQuestions(pending).filter(({ effect }) => isBackgroundEffect(effect)) };
}

/** Drops questions that still wait to be posted, since nobody needs to answer them any more. */
export function withoutQuestions(pending: PendingEffect[]): PendingEffect[] {
  return pending.filter(({ effect }) => effect.kind !== 'comment' || !isQuestionCommentKey(effect.marker));
}
