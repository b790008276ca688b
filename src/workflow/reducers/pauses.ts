// Reducers that stop a run (a pause, a question, work by hand) and resume it.
import type { EventOf } from '../../model/event.ts';
import { areStepsFinished } from '../../playbooks/interpreter.ts';
import { escalationFor, type EscalatingEvent } from '../escalations.ts';
import { cancelPendingWork, type StateChange, type Context } from './context.ts';
import { updateStep } from './steps.ts';

export function hasWorkLeft({ outcome, pending }: Context): boolean {
  return !outcome || pending.length > 0;
}

export function canPause({ outcome, hold }: Context): boolean {
  return !outcome && hold?.kind !== 'paused' && hold?.kind !== 'person';
}

export function pause(_context: Context, { isShutdown }: EventOf<'pause'>): StateChange {
  return { hold: { kind: 'paused', ...(isShutdown && { isShutdown }) } };
}

export function resume({ byHand, escalation, pending }: Context, event: EventOf<'resume'>): StateChange {
  return {
    ...(event.handsBack && byHand && { byHand: undefined, isHandingOver: undefined, strays: 'keep' }),
    stopAfter: event.stopAfter,
    hold: escalation && { kind: 'person' },
    pending: pending.map(({ id, effect }) => ({ id, effect })),
  };
}

export function waitIfByHand(context: Context): StateChange {
  const { byHand, worktree, isHandingOver, baseMerge } = context;
  const isWorktreeReady = worktree !== undefined && !isHandingOver && !baseMerge;
  const mustWait = byHand !== undefined && isWorktreeReady && !areStepsFinished(context);
  return mustWait ? { hold: { kind: 'person' }, stopAfter: undefined } : {};
}

export function escalate(context: Context, event: EscalatingEvent): StateChange {
  const escalation = escalationFor(context, event);
  const asked = escalation.reason === 'unclear' && { hasAsked: true };
  return {
    ...cancelPendingWork(context),
    ...(event.type !== 'gate-failed' && updateStep(context, event, () => ({ status: 'waiting', ...asked }))),
    escalation,
    hold: { kind: 'person' },
    stopAfter: undefined,
  };
}
