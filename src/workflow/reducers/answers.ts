// Reducers for a person's answer to an escalation.
import { denialKey, describeDenials } from '../../model/denials.ts';
import { needsNote, type EscalationReason, type StoredDenials } from '../../model/escalation.ts';
import type { EventOf } from '../../model/event.ts';
import { countAttempts } from '../../model/run.ts';
import type { StepState } from '../../model/state.ts';
import { findStep, stepsOf } from '../../model/steps.ts';
import { maxNoteLength } from '../../model/text-limits.ts';
import { changeSteps, redoBetween, redoSteps, stepsBetween } from '../../playbooks/interpreter.ts';
import { clip } from '../../support/text.ts';
import { withCommentsRead } from './comments.ts';
import { withoutQuestions, type StateChange, type Context } from './context.ts';
import { sendBack } from './steps.ts';

const maxNotesKept = 5;

/** Whether the answer names one of the question's options, and has a note if that option needs one. */
export function isValidAnswer({ escalation }: Context, { option, note }: EventOf<'answer'>): boolean {
  const isOffered = escalation?.options.some(({ id }) => id === option) === true;
  return isOffered && (Boolean(note?.trim()) || !needsNote(escalation, option));
}

const reasonsUnrelatedToProof: EscalationReason[] = [
  'protected',
  'trust-changed',
  'submodule',
  'comment',
  'reached-base',
  'base-rewritten',
];

/** A request for a draft still stands after a question that was not about whether the change works. */
export function keepsDraft({ isUnproven, escalation }: Context, option: string): boolean {
  if (escalation?.denied) return isUnproven && option !== 'take-over';
  const isUnrelated =
    escalation?.card !== undefined || reasonsUnrelatedToProof.some((reason) => reason === escalation?.reason);
  return isUnproven && isUnrelated && (option === 'continue' || option === 'restore');
}

/** After these questions the person knows that the worktree changed, so tflo does not ask about that too. */
const reasonsThatExpectEdits: EscalationReason[] = [
  'undecided',
  'unsettled',
  'trust-changed',
  'base-rewritten',
  'base-broken',
  'submodule',
];

export function applyAnswer(context: Context, { option, note, comment }: EventOf<'answer'>): StateChange {
  const { pending, escalation, cardSeen } = context;
  const notes = note?.trim()
    ? [...context.notes, clip(note.trim(), maxNoteLength)].slice(-maxNotesKept)
    : context.notes;
  return {
    escalation: undefined,
    hold: undefined,
    pending: withoutQuestions(pending).map(({ id, effect }) => ({ id, effect })),
    voids: 0,
    commentRounds: undefined,
    ...withCommentsRead(context, [...(escalation?.comments ?? []), ...(comment ? [comment] : [])]),
    cardSeen: escalation?.card ?? cardSeen,
    isUnproven: option === 'draft' || keepsDraft(context, option),
    ...(reasonsThatExpectEdits.some((reason) => reason === escalation?.reason) && { strays: 'keep' }),
    notes,
    ...applyOption({ ...context, notes }, option),
  };
}

const freshAttempts: StateChange = { attempt: 1, wasAskedForException: undefined };

/** A failed attempt is counted only now, because a draft or an exception could still have used its commit. */
function abandonAttempt(context: Context): StateChange {
  const failedAttempts = context.failedAttempts + (context.escalation?.reason === 'attempts' ? 1 : 0);
  return { failedAttempts, droppedAttempts: countAttempts(context) - failedAttempts };
}

/** The work that was denied runs again. src/runtime/denial-answers.ts has changed tflo.json by now. */
function applyDenialAnswer(context: Context, option: string, denied: StoredDenials): StateChange {
  const { steps, escalation, declinedDenials = [] } = context;
  // With the same settings, a reply that the step has stored still stands.
  if (option !== 'continue') return { steps: redoSteps(steps, [{ id: escalation?.step ?? '' }]) };
  const note = `${describeDenials(denied)} The sandbox will go on denying that, so do without it.`;
  return {
    declinedDenials: [...declinedDenials, ...denied.denials.map(denialKey)],
    notes: [...context.notes, clip(note, maxNoteLength)].slice(-maxNotesKept),
  };
}

function applyOption(context: Context, option: string): StateChange {
  const { work, steps, escalation } = context;
  const askingStep = { id: escalation?.step ?? '' };
  if (escalation?.reason === 'unexplained' && option !== 'take-over')
    return { strays: option === 'retry' ? 'set-aside' : 'keep' };
  if (escalation?.denied && option !== 'take-over')
    return applyDenialAnswer(context, option, escalation.denied);
  if (escalation?.reason === 'trust-changed')
    return { gitChanges: option === 'restore' ? 'restore' : 'accept' };
  switch (option) {
    case 'retry':
      return { ...freshAttempts, ...applyRetry(context, askingStep.id) };
    case 'continue':
      return applyContinue(context, askingStep);
    case 'replan':
      return { ...freshAttempts, ...abandonAttempt(context), ...applyReplan(context) };
    case 'take-over':
      return { ...freshAttempts, ...abandonAttempt(context), ...applyTakeOver(context, askingStep.id) };
    case 'approve':
      return { steps: changeSteps(steps, [askingStep], () => ({ isApproved: true })) };
    case 'edit': {
      const author = work.playbook.steps.find(({ produces }) => produces === escalation?.toRead);
      return { steps: sendBack(context, askingStep.id, author?.id ?? askingStep.id) };
    }
    default:
      return {};
  }
}

function applyReplan(context: Context): StateChange {
  const noObjections = { backs: undefined, sentBackBy: undefined };
  const noParts = { isWhole: undefined, isInTurn: undefined, isTakenOver: undefined };
  const steps = redoSteps(context.steps, stepsOf(context), { ...noObjections, ...noParts });
  return { steps, facts: {}, byHand: undefined };
}

/** If the step is built in parts, the finished ones are joined first, for the person to start from. */
function applyTakeOver(context: Context, askingStep: string): StateChange {
  const { work, steps } = context;
  const joinStep = stepsOf(context).find(({ joins, writes }) => writes && joins?.includes(askingStep));
  if (!joinStep?.joins) {
    // If the ticket is handed back to the agent, the step must run again instead of reusing its stored reply.
    const reset = { ...context, steps: redoSteps(steps, [{ id: askingStep }]) };
    return { steps: redoBetween(reset, work.playbook.retryFrom), byHand: 'take-over' };
  }
  const unfinishedParts = joinStep.joins.filter((id) => steps[id]?.status !== 'done').map((id) => ({ id }));
  const skipped = changeSteps(steps, unfinishedParts, () => ({ status: 'skipped' }));
  return { steps: changeSteps(skipped, [joinStep], () => ({ isTakenOver: true })) };
}

/** After these questions, `retry` starts a new attempt. After the others, it reruns the step that asked. */
const reasonsAboutTheChange: EscalationReason[] = [
  'attempts',
  'undecided',
  'protected',
  'secret',
  'comment',
  'submodule',
];

function applyRetry(context: Context, step: string): StateChange {
  const { work, escalation } = context;
  if (reasonsAboutTheChange.some((reason) => reason === escalation?.reason))
    return {
      ...abandonAttempt(context),
      steps: redoBetween(context, work.playbook.retryFrom),
      byHand: undefined,
    };
  const to = escalation?.reason === 'disagreement' ? findStep(context, step)?.back?.to : undefined;
  if (to === undefined) return { steps: redoSteps(context.steps, [{ id: step }]) };
  const repeatedSteps = stepsBetween(context, to, step);
  return { steps: changeSteps(sendBack(context, step, to), repeatedSteps, () => ({ backs: undefined })) };
}

function applyContinue({ steps, escalation, commit }: Context, askingStep: { id: string }): StateChange {
  const markDone = (more: Partial<StepState>) =>
    changeSteps(steps, [askingStep], () => ({ status: 'done', ...more }));
  switch (escalation?.reason) {
    case 'protected':
      return { approvedCommit: commit };
    case 'disagreement':
      return { steps: markDone({ summary: 'Overruled by a person', isOverruled: true }) };
    case 'comment':
      return { steps: markDone({ isForComments: undefined }) };
    case 'read-only-wrote':
      return { strays: 'keep' };
    case 'base-broken':
      return { isBaseAccepted: true };
    case 'unclear':
      return { steps: redoSteps(steps, [askingStep]) };
    default:
      return {};
  }
}
