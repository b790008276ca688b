// Reducers for a change that conflicts with its base. Resolving a conflict does not count as an attempt.
import type { EventOf } from '../../model/event.ts';
import { redoBetween } from '../../playbooks/interpreter.ts';
import type { Context, StateChange } from './context.ts';
import { leaveToPerson } from './take-over.ts';

export function sendBackForConflict(context: Context, event: EventOf<'base-conflicted'>): StateChange {
  const { work, conflictRounds = 0 } = context;
  return {
    work: { ...work, baseCommit: event.baseCommit },
    conflict: event.conflict,
    conflictRounds: conflictRounds + 1,
    baseMerge: undefined,
    steps: redoBetween(context, work.playbook.retryFrom),
  };
}

export function applyConflictAnswer(context: Context, option: string): StateChange {
  if (option === 'continue') return { isConflictAccepted: true, baseMerge: undefined };
  return {
    ...(option === 'retry' ? { byHand: undefined } : leaveToPerson(context, [])),
    baseMerge: 'approved',
  };
}
