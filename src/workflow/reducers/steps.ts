// How a step's reports change the record.
import type { EventOf } from '../../model/event.ts';
import type { StepState } from '../../model/state.ts';
import { redoSteps, skipUnwanted, withFacts } from '../../playbooks/interpreter.ts';
import { clip, oneLine } from '../../support/text.ts';
import type { Change, Context } from './context.ts';

interface AboutStep {
  type: string;
  step?: string;
}

const maxHandEditsKept = 100;

export function withStep(
  { steps }: Context,
  { step = '' }: AboutStep,
  change: (step: StepState) => Partial<StepState>,
): Change {
  const current = steps[step];
  return current ? { steps: { ...steps, [step]: { ...current, ...change(current) } } } : {};
}

export function stepStarted(context: Context, event: AboutStep): Change {
  return withStep(context, event, () => ({ status: 'running' }));
}

export function editedByHand({ handEdits = [] }: Context, { files }: EventOf<'edited-by-hand'>): Change {
  return { handEdits: [...new Set([...handEdits, ...files])].slice(-maxHandEditsKept) };
}

export function stepSkipped(context: Context, event: AboutStep): Change {
  return withStep(context, event, () => ({ status: 'skipped' }));
}

export function stepDone(context: Context, event: EventOf<'step-done' | 'step-objected'>): Change {
  const summary = oneLine(event.summary);
  const done = withStep(context, event, () => ({
    status: 'done',
    repair: undefined,
    sentBackBy: undefined,
    isForComments: undefined,
    isOverruled: event.type === 'step-objected' || undefined,
    summary,
  }));
  return withFacts({ ...context, ...done }, event.type === 'step-done' ? event.facts : {});
}

/** The parts that clashed are done again, one after another, and then the step joins their answers. */
export function partsClashed(context: Context, event: EventOf<'parts-clashed'>): Change {
  const parts = event.parts.map((id) => ({ id }));
  return withStep({ ...context, steps: redoSteps(context.steps, parts, { isInTurn: true }) }, event, () => ({
    status: 'waiting',
  }));
}

export function handedOver(context: Context, event: AboutStep): Change {
  if (!context.steps[event.step ?? '']?.isTakenOver) return { byHand: 'manual' };
  const whole = { status: 'waiting', isTakenOver: undefined, isWhole: true } as const;
  return { ...withStep(context, event, () => whole), byHand: 'take-over' };
}

export function withoutUnwanted(context: Context): Change {
  return { steps: skipUnwanted(context) };
}

export function isFirstFailure({ steps }: Context, { step = '' }: AboutStep): boolean {
  return steps[step]?.failures === 0;
}

export function stepFailed(context: Context, event: AboutStep): Change {
  return withStep(context, event, ({ run, failures }) => ({
    status: 'waiting',
    run: run + 1,
    failures: failures + 1,
  }));
}

export function isFirstRepair({ steps }: Context, { step = '' }: AboutStep): boolean {
  return steps[step]?.repair === undefined;
}

export function stepMalformed(context: Context, event: EventOf<'step-malformed'>): Change {
  return withStep(context, event, ({ run }) => ({
    status: 'waiting',
    run: run + 1,
    repair: clip(event.problem, 1500),
  }));
}
