// Reducers for the results of a playbook's steps, including an objection (a request to redo an earlier step).
import type { EventOf } from '../../model/event.ts';
import type { StepState } from '../../model/state.ts';
import { findStep } from '../../model/steps.ts';
import {
  changeSteps,
  redoBetween,
  redoSteps,
  skipUnneeded,
  stepsBetween,
  withFacts,
} from '../../playbooks/interpreter.ts';
import { clip, oneLine } from '../../support/text.ts';
import type { StateChange, Context } from './context.ts';

interface StepEvent {
  type: string;
  step?: string;
}

const maxHandEditsKept = 100;

/** Changes the record of the step that the event is about. */
export function updateStep(
  { steps }: Context,
  { step = '' }: StepEvent,
  change: (step: StepState) => Partial<StepState>,
): StateChange {
  const current = steps[step];
  return current ? { steps: { ...steps, [step]: { ...current, ...change(current) } } } : {};
}

export function stepStarted(context: Context, event: StepEvent): StateChange {
  return updateStep(context, event, () => ({ status: 'running' }));
}

export function editedByHand({ handEdits = [] }: Context, { files }: EventOf<'edited-by-hand'>): StateChange {
  return { handEdits: [...new Set([...handEdits, ...files])].slice(-maxHandEditsKept) };
}

export function stepSkipped(context: Context, event: StepEvent): StateChange {
  return updateStep(context, event, () => ({ status: 'skipped' }));
}

export function stepDone(context: Context, event: EventOf<'step-done' | 'step-objected'>): StateChange {
  const summary = oneLine(event.summary);
  const done = updateStep(context, event, () => ({
    status: 'done',
    repair: undefined,
    sentBackBy: undefined,
    isForComments: undefined,
    wasCutShort: undefined,
    isOverruled: event.type === 'step-objected' || undefined,
    summary,
  }));
  const { conflict, work } = context;
  return {
    ...withFacts({ ...context, ...done }, event.type === 'step-done' ? event.facts : {}),
    ...(conflict &&
      event.step === work.playbook.retryFrom && { conflict: { ...conflict, isResolved: true } }),
  };
}

/** The conflicting parts are redone one after another, and then this step runs again to join their answers. */
export function partsClashed(context: Context, event: EventOf<'parts-clashed'>): StateChange {
  const parts = event.parts.map((id) => ({ id }));
  const steps = redoSteps(context.steps, parts, { isInTurn: true });
  return updateStep({ ...context, steps }, event, () => ({ status: 'waiting' }));
}

/** A person makes the change from here on, either because they took over or because the agent is `manual`. */
export function handedOver(context: Context, event: StepEvent): StateChange {
  if (!context.steps[event.step ?? '']?.isTakenOver) return { byHand: 'manual' };
  const asWholeStep = { status: 'waiting', isTakenOver: undefined, isWhole: true } as const;
  return { ...updateStep(context, event, () => asWholeStep), byHand: 'take-over' };
}

export function skipUnneededSteps(context: Context): StateChange {
  return { steps: skipUnneeded(context) };
}

export function isFirstFailure({ steps }: Context, { step = '' }: StepEvent): boolean {
  return steps[step]?.failures === 0;
}

const nextRun = (run: number) => ({ status: 'waiting' as const, run: run + 1 });

export function stepFailed(context: Context, event: StepEvent): StateChange {
  return updateStep(context, event, ({ run, failures }) => ({ ...nextRun(run), failures: failures + 1 }));
}

export function isFirstMalformedAnswer({ steps }: Context, { step = '' }: StepEvent): boolean {
  return steps[step]?.repair === undefined;
}

export function stepMalformed(context: Context, event: EventOf<'step-malformed'>): StateChange {
  return updateStep(context, event, ({ run }) => ({ ...nextRun(run), repair: clip(event.problem, 4000) }));
}

type ObjectionEvent = EventOf<'step-objected'>;

export function maySendBack(context: Context, { step = '' }: ObjectionEvent): boolean {
  return (context.steps[step]?.backs ?? 0) < (findStep(context, step)?.back?.times ?? 0);
}

export function continuesDespiteObjection(context: Context, { step }: ObjectionEvent): boolean {
  return findStep(context, step)?.back?.goesOn === true;
}

export function applyObjection(context: Context, { step = '' }: ObjectionEvent): StateChange {
  const steps = sendBack(context, step, findStep(context, step)?.back?.to ?? step);
  return { steps: changeSteps(steps, [{ id: step }], ({ backs = 0 }) => ({ backs: backs + 1 })) };
}

/** Resets the steps from `to` through `by`, and records on `to` whose objection it must answer. */
export function sendBack(context: Context, objectingStep: string, to: string): Context['steps'] {
  const reset = redoBetween(context, to, objectingStep);
  const targets = stepsBetween(context, to, to);
  return changeSteps(reset, targets, () => ({ sentBackBy: objectingStep }));
}
