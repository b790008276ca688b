import { transition } from 'xstate';
import type { Effect } from '../model/effect.ts';
import { journalVersion, type Entry } from '../model/entry.ts';
import type { Event } from '../model/event.ts';
import type { Result } from '../model/failure.ts';
import type { State } from '../model/state.ts';
import { currentStep } from '../model/steps.ts';
import { addUsage, figures } from '../model/usage.ts';
import { describe } from './describe.ts';
import { machine } from './machine.ts';
import { withCommentsRead } from './reducers/comments.ts';
import type { Context } from './reducers/context.ts';
import { newRound } from './reducers/rounds.ts';
import { withStep } from './reducers/steps.ts';
import { refusal } from './refusal.ts';
import { statusComment } from './ticket-comments.ts';

/**
 * The journal line that follows `last` when `event` happens, or why the event does not apply. Pure:
 * the effects that it asks for are in the new state's `pending`.
 */
export function decide(last: Entry | undefined, event: Event): Result<Entry> {
  const before =
    last?.state ??
    (event.type === 'claim' ? { phase: 'idle' as const, ...newRound({ round: -1 }, event) } : undefined);
  const isStale =
    'effect' in event && event.type !== 'spent' && !before?.pending.some(({ id }) => id === event.effect);
  if (!before || isStale) {
    return refusal(before, event);
  }
  const { phase, ...context } = before;
  const snapshot = machine.resolveState({ value: phase, context: afterReport(context, event) });
  if (!snapshot.can(event)) return refusal(before, event);

  const seq = (last?.seq ?? 0) + 1;
  const [next, actions] = transition(machine, snapshot, event);
  const moved = stopIfAsked(before, { phase: next.value, ...next.context }, event);
  const asked = actions.flatMap((action) => (action.type === 'ask' ? action.params : []));
  const state = withEffects(moved, [...asked, ...statusUpdate(before, moved, event)], seq);
  return {
    v: journalVersion,
    seq,
    at: event.at,
    event: event.type,
    from: phase,
    to: state.phase,
    step: ('effect' in event ? event.step : currentStep(state)) ?? null,
    message: describe(before, state, event),
    state,
  };
}

/** What every report means, whatever the phase: its cost counts, and its effect is no longer pending. */
function afterReport(context: Context, event: Event): Context {
  if (!('effect' in event)) return context;
  const { spent, activeMs } = event;
  const costed = {
    ...context,
    ...withCommentsRead(context, event.commentsRead),
    ...(activeMs && { activeMs: (context.activeMs ?? 0) + activeMs }),
    ...(spent &&
      withStep(context, event, (step) => ({
        spentMs: step.spentMs + spent.durationMs,
        usage: addUsage(step.usage, spent.usage),
        unreported: figures.filter((key) => spent.usage[key] === undefined || step.unreported?.includes(key)),
      }))),
  };
  if (['spent', 'effect-failed', 'edited-by-hand'].includes(event.type)) return costed;
  if (event.type === 'step-started') return { ...costed, strays: undefined, gitChanges: undefined };
  const isAside = event.type === 'card-updated' || event.type === 'remembered';
  return {
    ...costed,
    pending: context.pending.filter(({ id }) => id !== event.effect),
    ...(!isAside && { waits: 0, strays: undefined, gitChanges: undefined }),
  };
}

function stopIfAsked(before: State, state: State, event: Event): State {
  const { stopAfter } = state;
  const isReached =
    stopAfter === 'claim'
      ? event.type === 'prepared'
      : stopAfter === before.phase && stopAfter !== state.phase;
  return isReached ? { ...state, stopAfter: undefined, hold: state.hold ?? { kind: 'stopped' } } : state;
}

/** Whenever the status comment may no longer be true. At the end, the last card effect writes it. */
function statusUpdate(before: State, state: State, { type }: Event): Effect[] {
  if (!state.isCardTaken || state.outcome) return [];
  const isDue = type === 'card-taken' || type === 'resume' || statusComment(before) !== statusComment(state);
  return isDue ? [{ kind: 'update-status' }] : [];
}

function withEffects(state: State, effects: Effect[], seq: number): State {
  // Each of these writes the latest status, so one that failed earlier need not be tried again.
  const writesStatus = effects.some(({ kind }) =>
    ['update-status', 'finish-card', 'return-card'].includes(kind),
  );
  const kept = state.pending.filter(
    ({ effect, deferred }) => !(writesStatus && deferred && effect.kind === 'update-status'),
  );
  return {
    ...state,
    pending: [...kept, ...effects.map((effect, index) => ({ id: `${seq}.${index}`, effect }))],
  };
}
