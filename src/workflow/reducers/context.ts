import { isSideEffect } from '../../model/effect.ts';
import { isQuestionMarker } from '../../model/escalation.ts';
import type { Pending, State } from '../../model/state.ts';

/** The machine keeps the phase; the rest of the state is its context. */
export type Context = Omit<State, 'phase'>;
export type Change = Partial<Context>;

/** Drops work that is no longer wanted. The engine stops whatever runs for it. */
export function withoutWork({ pending }: Context): Change {
  return { pending: withoutQuestions(pending).filter(({ effect }) => isSideEffect(effect)) };
}

/** A question that could not be posted in time is not posted once it has been settled. */
export function withoutQuestions(pending: Pending[]): Pending[] {
  return pending.filter(({ effect }) => effect.kind !== 'comment' || !isQuestionMarker(effect.marker));
}
