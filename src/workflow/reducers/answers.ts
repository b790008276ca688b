// How a person's answer to an escalation changes the record.
import { needsNote, type EscalationReason } from '../../model/escalation.ts';
import type { EventOf } from '../../model/event.ts';
import { maxNoteLength } from '../../model/notes.ts';
import { stepNamed, stepsOf } from '../../model/steps.ts';
import { attemptsOf } from '../../model/work.ts';
import { changeSteps, redoBetween, redoSteps, stepsBetween } from '../../playbooks/interpreter.ts';
import { clip } from '../../support/text.ts';
import { withCommentsRead } from './comments.ts';
import { withoutQuestions, type Change, type Context } from './context.ts';
import { sentBack } from './objections.ts';

const maxNotesKept = 5;

export function isOffered({ escalation }: Context, { option, note }: EventOf<'answer'>): boolean {
  const isThere = escalation?.options.some(({ id }) => id === option) === true;
  return isThere && (Boolean(note?.trim()) || !needsNote(escalation, option));
}

const besideTheProof: EscalationReason[] = [
  'protected',
  'trust-changed',
  'submodule',
  'comment',
  'reached-base',
  'base-rewritten',
];

/** The question was not about whether the change works, and came after a draft had been asked for. */
export function goesOnWithDraft({ isUnproven, escalation }: Context, option: string): boolean {
  const isAside =
    escalation?.card !== undefined || besideTheProof.some((reason) => reason === escalation?.reason);
  return isUnproven && isAside && (option === 'continue' || option === 'restore');
}

/** Whoever answers these knows that the worktree has changed, or was asked to change it. */
const invitesEdits: EscalationReason[] = [
  'undecided',
  'unsettled',
  'trust-changed',
  'base-rewritten',
  'base-broken',
  'submodule',
];

export function answered(context: Context, { option, note, comment }: EventOf<'answer'>): Change {
  const { notes, pending, escalation, cardSeen } = context;
  return {
    escalation: undefined,
    hold: undefined,
    pending: withoutQuestions(pending).map(({ id, effect }) => ({ id, effect })),
    voids: 0,
    commentRounds: undefined,
    ...withCommentsRead(context, [...(escalation?.comments ?? []), ...(comment ? [comment] : [])]),
    cardSeen: escalation?.card ?? cardSeen,
    isUnproven: option === 'draft' || goesOnWithDraft(context, option),
    ...(invitesEdits.some((reason) => reason === escalation?.reason) && { strays: 'keep' }),
    notes: note?.trim() ? [...notes, clip(note.trim(), maxNoteLength)].slice(-maxNotesKept) : notes,
    ...consequence(context, option),
  };
}

const freshAttempts: Change = { attempt: 1, wasAskedForException: undefined };

/** The attempt that was judged last stays the present one until now, as a draft or an exception may yet use it. */
function attemptGivenUp(context: Context): Change {
  const failedAttempts = context.failedAttempts + (context.escalation?.reason === 'attempts' ? 1 : 0);
  return { failedAttempts, droppedAttempts: attemptsOf(context) - failedAttempts };
}

function consequence(context: Context, option: string): Change {
  const { work, steps, escalation } = context;
  const asker = { id: escalation?.step ?? '' };
  if (escalation?.reason === 'unexplained' && option !== 'take-over')
    return { strays: option === 'retry' ? 'set-aside' : 'keep' };
  if (escalation?.reason === 'trust-changed')
    return { gitChanges: option === 'restore' ? 'restore' : 'accept' };
  switch (option) {
    case 'retry':
      return { ...freshAttempts, ...retried(context, asker.id) };
    case 'continue':
      return continued(context, asker);
    case 'replan': {
      const forgotten = {
        backs: undefined,
        sentBackBy: undefined,
        isWhole: undefined,
        isInTurn: undefined,
        isTakenOver: undefined,
      };
      return {
        ...freshAttempts,
        ...attemptGivenUp(context),
        steps: redoSteps(steps, stepsOf(context), forgotten),
        facts: {},
        byHand: undefined,
      };
    }
    case 'take-over':
      return { ...freshAttempts, ...attemptGivenUp(context), ...takenOver(context, asker.id) };
    case 'approve':
      return { steps: changeSteps(steps, [asker], () => ({ isApproved: true })) };
    case 'edit': {
      const author = work.playbook.steps.find(({ produces }) => produces === escalation?.toRead);
      return { steps: sentBack(context, asker.id, author?.id ?? asker.id) };
    }
    default:
      return {};
  }
}

/** In the middle of a build in parts, what is finished is joined first, so that the person starts from it. */
function takenOver(context: Context, asker: string): Change {
  const { work, steps } = context;
  const join = stepsOf(context).find(({ joins, writes }) => writes && joins?.includes(asker));
  if (!join?.joins) {
    // If the work is handed back, the step that asked must run again, and not be given its stored reply.
    const afresh = { ...context, steps: redoSteps(steps, [{ id: asker }]) };
    return { steps: redoBetween(afresh, work.playbook.retryFrom), byHand: 'take-over' };
  }
  const open = join.joins.filter((id) => steps[id]?.status !== 'done').map((id) => ({ id }));
  return {
    steps: changeSteps(
      changeSteps(steps, open, () => ({ status: 'skipped' })),
      [join],
      () => ({ isTakenOver: true }),
    ),
  };
}

/** After these, `retry` is about the change. After the others, it is about the step that could not go on. */
const aboutTheChange: EscalationReason[] = [
  'attempts',
  'undecided',
  'protected',
  'secret',
  'comment',
  'submodule',
];

function retried(context: Context, step: string): Change {
  const { work, escalation } = context;
  if (aboutTheChange.some((reason) => reason === escalation?.reason))
    return {
      ...attemptGivenUp(context),
      steps: redoBetween(context, work.playbook.retryFrom),
      byHand: undefined,
    };
  const to = escalation?.reason === 'disagreement' ? stepNamed(context, step)?.back?.to : undefined;
  if (to === undefined) return { steps: redoSteps(context.steps, [{ id: step }]) };
  const loop = stepsBetween(context, to, step);
  return { steps: changeSteps(sentBack(context, step, to), loop, () => ({ backs: undefined })) };
}

function continued({ steps, escalation, commit }: Context, asker: { id: string }): Change {
  switch (escalation?.reason) {
    case 'protected':
      return { approvedCommit: commit };
    case 'disagreement':
      return {
        steps: changeSteps(steps, [asker], () => ({
          status: 'done',
          summary: 'Overruled by a person',
          isOverruled: true,
        })),
      };
    case 'comment':
      return { steps: changeSteps(steps, [asker], () => ({ status: 'done', isForComments: undefined })) };
    case 'read-only-wrote':
      return { strays: 'keep' };
    case 'base-broken':
      return { isBaseAccepted: true };
    case 'unclear':
      return { steps: redoSteps(steps, [asker]) };
    default:
      return {};
  }
}
