// Converts a ticket's journal into the plain data that the CLI and the editor display. It reads no files.
import path from 'node:path';
import { spendingOf, unreportedFigures } from '../model/budget.ts';
import type { Entry, Transition } from '../model/entry.ts';
import type { Layout } from '../model/layout.ts';
import { nextAction } from '../model/next-action.ts';
import { isNoteworthy } from '../model/progress.ts';
import { deliveredBranchOf, isDelivered, maxAttempts } from '../model/run.ts';
import type { State } from '../model/state.ts';
import { currentStep, stepsOf } from '../model/steps.ts';
import type { Condition, StepView, TicketView, TransitionView } from '../model/views.ts';
import { lastEntryOf } from '../store/journal-index.ts';
import { maxEntriesShown } from '../store/journal-tail.ts';

export function transitionView({ seq, at, event, from, to, step, message }: Transition): TransitionView {
  return { seq, at, event, from, to, step, message };
}

export function ticketView(layout: Layout, entries: readonly Entry[], isOwned: boolean): TicketView {
  const { state } = lastEntryOf(entries);
  const { work, hold, escalation } = state;
  const { rework } = work;
  const next = nextAction(state, isOwned);
  const { ms: spentMs, ...usage } = spendingOf(state);
  return {
    id: work.id,
    kind: work.kind,
    playbook: work.playbook.name,
    ending: work.playbook.ending,
    title: work.title,
    url: work.url ?? null,
    type: work.type,
    phase: state.phase,
    condition: conditionOf(state, isOwned),
    step: currentStep(state) ?? null,
    attempt: state.attempt,
    maxAttempts,
    branch: isDelivered(state.outcome) && !rework?.pull ? deliveredBranchOf(work) : work.branch,
    base: work.base,
    worktree: state.worktree ?? null,
    next: next.advice,
    nextCommand: next.command ?? null,
    escalation,
    outcome: state.outcome,
    subject: work.subject?.kind,
    rework: rework && {
      kind: rework.kind,
      count: rework.count,
      pull: rework.pull,
      branch: rework.branch,
      isUncounted: rework.isUncounted,
    },
    isTakenOver: (state.byHand === 'take-over' && conditionOf(state, isOwned) === 'by-hand') || undefined,
    fate: state.fate,
    branchKept: state.isBranchKept,
    problem:
      (hold && 'failure' in hold ? hold.failure : undefined) ??
      state.pending.find(({ deferred }) => deferred)?.deferred,
    waitingUntil: hold?.kind === 'waiting' ? hold.until : undefined,
    steps: stepViews(layout, state, isOwned && !hold),
    gateRuns: state.gateRuns,
    usage,
    spentMs,
    unreported: unreportedFigures(state),
    folder: layout.ticket(work.id),
    recent: entries.filter(isNoteworthy).slice(-maxEntriesShown).map(transitionView),
  };
}

function conditionOf({ phase, hold }: State, isOwned: boolean): Condition {
  if (phase === 'idle') return 'ended';
  if (phase === 'escalated') return 'escalated';
  if (hold?.kind === 'person') return 'by-hand';
  if (hold?.kind === 'paused' || hold?.kind === 'stopped') return hold.kind;
  if (!isOwned) return 'interrupted';
  return hold ? 'waiting' : 'running';
}

function stepViews(layout: Layout, state: State, isRunning: boolean): StepView[] {
  const { work, steps, phase, attempt } = state;
  // A rework inherits the previous round's step records, so its review steps are shown as waiting at first.
  const isReviewFromLastRound = work.rework !== undefined && phase === 'implementing' && attempt === 1;
  return stepsOf(state).map(({ id, label, produces, judges: isReviewStep }) => {
    const record = steps[id];
    const { spentMs = 0, usage = {} } = record ?? {};
    const { status = 'waiting', summary = null } =
      (isReviewStep && isReviewFromLastRound ? undefined : record) ?? {};
    return {
      id,
      label,
      phase: isReviewStep ? 'verifying' : 'implementing',
      status: status === 'running' && !isRunning ? 'interrupted' : status,
      summary,
      artifact: status === 'done' && produces ? path.join(layout.ticket(work.id), produces) : null,
      spentMs,
      usage,
    };
  });
}
