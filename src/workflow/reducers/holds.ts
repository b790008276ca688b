// Stopping for a person, and going on again.
import type { EventOf } from '../../model/event.ts';
import { isFinished } from '../../playbooks/interpreter.ts';
import { escalationFor, type Escalating } from '../escalations.ts';
import { withoutWork, type Change, type Context } from './context.ts';
import { withStep } from './steps.ts';

export function hasWorkLeft({ outcome, pending }: Context): boolean {
  return !outcome || pending.length > 0;
}

export function canPause({ outcome, hold }: Context): boolean {
  return !outcome && hold?.kind !== 'paused' && hold?.kind !== 'person';
}

export function paused(_context: Context, { isShutdown }: EventOf<'pause'>): Change {
  return { hold: { kind: 'paused', ...(isShutdown && { isShutdown }) } };
}

export function resumed(
  { byHand, escalation, pending }: Context,
  { stopAfter, handsBack }: EventOf<'resume'>,
): Change {
  return {
    ...(handsBack && byHand && { byHand: undefined, strays: 'keep' }),
    stopAfter,
    hold: escalation && { kind: 'person' },
    pending: pending.map(({ id, effect }) => ({ id, effect })),
  };
}

export function waitingIfByHand(context: Context): Change {
  const waits = context.byHand !== undefined && context.worktree !== undefined && !isFinished(context);
  return waits ? { hold: { kind: 'person' }, stopAfter: undefined } : {};
}

export function escalated(context: Context, event: Escalating): Change {
  const escalation = escalationFor(context, event);
  const asked = escalation.reason === 'unclear' && { hasAsked: true };
  return {
    ...withoutWork(context),
    ...(event.type !== 'gate-failed' && withStep(context, event, () => ({ status: 'waiting', ...asked }))),
    escalation,
    hold: { kind: 'person' },
    stopAfter: undefined,
  };
}
