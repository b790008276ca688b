import { transition } from 'xstate';
import type { Effect } from '../model/effect.ts';
import { journalVersion, type Entry } from '../model/entry.ts';
import type { Event } from '../model/event.ts';
import type { Result } from '../model/failure.ts';
import type { State } from '../model/state.ts';
import { currentStep } from '../model/steps.ts';
import { addUsage, usageFigures } from '../model/usage.ts';
import { describeEvent } from './journal-messages.ts';
import { machine } from './machine.ts';
import { withCommentsRead } from './reducers/comments.ts';
import type { Context } from './reducers/context.ts';
import { beginRun } from './reducers/runs.ts';
import { updateStep } from './reducers/steps.ts';
import { explainRefusal } from './refusal.ts';
import { statusComment } from './ticket-comments.ts';

/**
 * The workflow's entry point. Returns the journal entry that follows `last` when `event` happens, or a
 * failure that says why the event does not apply. It does no I/O: the effects to run are in the new state's
 * `pending`.
 */
export function decide(last: Entry | undefined, event: Event): Result<Entry> {
  const before =
    last?.state ??
    (event.type === 'claim' ? { phase: 'idle' as const, ...beginRun({ round: -1 }, event) } : undefined);
  const isStale =
    'effect' in event && event.type !== 'spent' && !before?.pending.some(({ id }) => id === event.effect);
  if (!before || isStale) return explainRefusal(before, event);
  const { phase, ...context } = before;
  const snapshot = machine.resolveState({ value: phase, context: applyEffectResult(context, event) });
  if (!snapshot.can(event)) return explainRefusal(before, event);

  const seq = (last?.seq ?? 0) + 1;
  const [next, actions] = transition(machine, snapshot, event);
  const nextState = stopIfRequested(before, { phase: next.value, ...next.context }, event);
  const requested = actions.flatMap((action) => (action.type === 'request' ? action.params : []));
  const state = withEffects(nextState, [...requested, ...statusUpdateEffects(before, nextState, event)], seq);
  return {
    v: journalVersion,
    seq,
    at: event.at,
    event: event.type,
    from: phase,
    to: state.phase,
    step: ('effect' in event ? event.step : currentStep(state)) ?? null,
    message: describeEvent(before, state, event),
    state,
  };
}

/** In any phase, a result adds its cost to the state and takes its effect off the pending list. */
function applyEffectResult(context: Context, event: Event): Context {
  if (!('effect' in event)) return context;
  const { spent, activeMs } = event;
  const updated = {
    ...context,
    ...withCommentsRead(context, event.commentsRead),
    ...(activeMs && { activeMs: (context.activeMs ?? 0) + activeMs }),
    ...(spent &&
      updateStep(context, event, (step) => ({
        spentMs: step.spentMs + spent.durationMs,
        usage: addUsage(step.usage, spent.usage),
        unreported: usageFigures.filter(
          (key) => spent.usage[key] === undefined || step.unreported?.includes(key),
        ),
      }))),
  };
  if (['spent', 'effect-failed', 'edited-by-hand'].includes(event.type)) return updated;
  if (event.type === 'step-started') return { ...updated, strays: undefined, gitChanges: undefined };
  const isBackground = event.type === 'card-updated' || event.type === 'remembered';
  return {
    ...updated,
    pending: context.pending.filter(({ id }) => id !== event.effect),
    ...(!isBackground && { waits: 0, strays: undefined, gitChanges: undefined }),
  };
}

function stopIfRequested(before: State, state: State, event: Event): State {
  const { stopAfter } = state;
  const isReached =
    stopAfter === 'claim'
      ? event.type === 'prepared'
      : stopAfter === before.phase && stopAfter !== state.phase;
  return isReached ? { ...state, stopAfter: undefined, hold: state.hold ?? { kind: 'stopped' } } : state;
}

/** Requests an update of the status comment if it may be outdated. A run's last effects do their own. */
function statusUpdateEffects(before: State, state: State, { type }: Event): Effect[] {
  if (!state.isCardTaken || state.outcome) return [];
  const isDue = type === 'card-taken' || type === 'resume' || statusComment(before) !== statusComment(state);
  return isDue ? [{ kind: 'update-status' }] : [];
}

function withEffects(state: State, effects: Effect[], seq: number): State {
  // Each of these effects writes the latest status, so an earlier update that failed need not be retried.
  const writesStatus = effects.some(({ kind }) =>
    ['update-status', 'finish-card', 'return-card'].includes(kind),
  );
  const kept = state.pending.filter(
    ({ effect, deferred }) => !(writesStatus && deferred && effect.kind === 'update-status'),
  );
  const added = effects.map((effect, index) => ({ id: `${seq}.${index}`, effect }));
  return { ...state, pending: [...kept, ...added] };
}
