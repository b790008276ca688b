// Reducers for a person's answer to an escalation.
import { denialKey, describeDenials } from '../../model/denials.ts';
import { needsNote, type EscalationReason, type StoredDenials } from '../../model/escalation.ts';
import type { EventOf } from '../../model/event.ts';
import type { StepState } from '../../model/state.ts';
import { findStep, stepsOf } from '../../model/steps.ts';
import { maxNoteLength } from '../../model/text-limits.ts';
import { authorOf, changeSteps, redoBetween, redoSteps, stepsBetween } from '../../playbooks/interpreter.ts';
import { clip } from '../../support/text.ts';
import { abandonAttempt, freshAttempts } from './attempts.ts';
import { withCommentsRead } from './comments.ts';
import { applyConflictAnswer } from './conflicts.ts';
import { withoutQuestions, type StateChange, type Context } from './context.ts';
import { sendBack } from './steps.ts';
import { leaveToPerson } from './take-over.ts';

const maxNotesKept = 5;
const counterexampleStands = 'The test that you disputed is right. Make it pass, and keep it.';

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
  const ruling = escalation?.reason === 'disputed' && option === 'retry' ? counterexampleStands : '';
  const text = `${ruling} ${note ?? ''}`.trim();
  const notes = text ? [...context.notes, clip(text, maxNoteLength)].slice(-maxNotesKept) : context.notes;
  return {
    escalation: undefined,
    hold: undefined,
    pending: withoutQuestions(pending).map(({ id, effect }) => ({ id, effect })),
    voids: 0,
    commentRounds: undefined,
    conflictRounds: undefined,
    ...withCommentsRead(context, [...(escalation?.comments ?? []), ...(comment ? [comment] : [])]),
    cardSeen: escalation?.card ?? cardSeen,
    isUnproven: option === 'draft' || keepsDraft(context, option),
    ...(reasonsThatExpectEdits.some((reason) => reason === escalation?.reason) && { strays: 'keep' }),
    notes,
    ...applyOption({ ...context, notes }, option),
  };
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
  if (escalation?.reason === 'conflict') return applyConflictAnswer(context, option);
  switch (option) {
    case 'retry':
      return { ...freshAttempts, ...applyRetry(context, askingStep.id) };
    case 'continue':
      return applyContinue(context, askingStep);
    case 'replan':
      return { ...freshAttempts, ...abandonAttempt(context), ...applyReplan(context) };
    case 'take-over':
      return leaveToPerson(context, [askingStep.id]);
    case 'approve':
      return { steps: changeSteps(steps, [askingStep], () => ({ isApproved: true })) };
    case 'edit': {
      const author = authorOf(work.playbook, escalation?.toRead);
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
  return { steps, facts: { addedCriteria: context.facts.addedCriteria }, byHand: undefined };
}

/** After these questions, `retry` starts a new attempt. After the others, it reruns the step that asked. */
const reasonsAboutTheChange: EscalationReason[] = [
  'attempts',
  'undecided',
  'disputed',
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

function applyContinue(context: Context, askingStep: { id: string }): StateChange {
  const { steps, escalation, commit, facts } = context;
  const markDone = (more: Partial<StepState>) =>
    changeSteps(steps, [askingStep], () => ({ status: 'done', ...more }));
  switch (escalation?.reason) {
    case 'protected':
      return { approvedCommit: commit };
    case 'disputed':
      return { exceptions: [...(context.exceptions ?? []), ...(escalation.disputes ?? [])] };
    case 'disagreement':
      return { steps: markDone({ summary: 'Overruled by a person', isOverruled: true }) };
    case 'comment':
      return { steps: markDone({ isForComments: undefined }) };
    case 'read-only-wrote':
      return { strays: 'keep' };
    case 'card-edited':
    case 'outsider-edited':
      // Criteria that a person edited in the story give way only to newer ones on the ticket.
      return escalation.card?.criteria === context.cardSeen?.criteria
        ? {}
        : { facts: { ...facts, editedCriteria: undefined } };
    case 'base-broken':
      return { isBaseAccepted: true };
    case 'unclear':
      return { steps: redoSteps(steps, [askingStep]) };
    default:
      return {};
  }
}
