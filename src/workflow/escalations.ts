// Builds the question for a person from the event that stopped the run. The wording is in questions.ts.
import {
  describeDenials,
  describeRemedy,
  listTargets,
  ordinaryDenials,
  variableDenials,
} from '../model/denials.ts';
import type { Escalation, EscalationReason, OptionId, StoredDenials } from '../model/escalation.ts';
import type { EventOf } from '../model/event.ts';
import { hasFailed } from '../model/proof.ts';
import { findStep, stepsOf } from '../model/steps.ts';
import { authorOf, mendingStepWrites } from '../playbooks/interpreter.ts';
import { oneLine } from '../support/text.ts';
import { defaultLabels, templates } from './questions.ts';
import type { Context } from './reducers/context.ts';

/** The events that can end in an escalation. */
export type EscalatingEvent = EventOf<'blocked' | 'gate-failed' | 'proof-voided' | 'commented' | StepProblem>;
type StepProblem = 'step-failed' | 'step-malformed' | 'step-objected';

const maxFindingsShown = 5;

export function escalationFor(context: Context, event: EscalatingEvent): Escalation {
  const { reason, detail } = reasonFor(event);
  const { question, why, confidence, options } = templates[reason];
  const step = findStep(context, event.step);
  const labelOf = (id: OptionId) => (id === 'abort' && !context.work.card ? 'Give it up' : defaultLabels[id]);
  const finishedSteps = stepsOf(context).filter(
    ({ id }) => context.steps[id]?.status === 'done' || (id === step?.id && event.type === 'step-objected'),
  );
  const escalation: Escalation = {
    reason,
    question: question(step?.role ?? (step ? `${step.label.toLowerCase()} step` : 'gate')),
    why: `${oneLine(detail, 1500)} ${why}`.trim(),
    confidence,
    options: options
      .map((option) => (typeof option === 'string' ? ([option, labelOf(option)] as const) : option))
      .filter(([id]) => isOptionAvailable(id, context, event))
      .map(([id, label], index) => ({ id, label, recommended: index === 0 })),
    step: event.type === 'gate-failed' ? undefined : event.step,
    ran: 'ran' in event ? event.ran : undefined,
    artifacts: [...new Set(finishedSteps.flatMap(({ produces }) => produces ?? []))],
    ...(event.type === 'blocked' && { toRead: event.toRead, card: event.card }),
    comments: 'comments' in event ? event.comments : undefined,
    disputes: reason === 'disputed' && 'disputes' in event ? event.disputes : undefined,
  };
  return event.type === 'blocked' && event.denied ? aboutDenials(escalation, event.denied) : escalation;
}

function aboutDenials(escalation: Escalation, denied: StoredDenials): Escalation {
  const labels: Record<string, string> = {
    expose: `Open ${listTargets(variableDenials(denied.denials))} with the rest, although that exposes a credential`,
    ...(denied.isOnBase && { continue: 'Go on without it, in later tickets too, and let the failure count' }),
    ...(denied.denials.some(({ isCredential }) => isCredential) && {
      allow: 'Allow all but the credentials in tflo.json, and go on',
    }),
  };
  return {
    ...escalation,
    denied,
    // Only the person knows whether the project may have a credential.
    confidence: ordinaryDenials(denied.denials).length > 0 ? escalation.confidence : 'low',
    question: oneLine(`${describeDenials(denied)} ${escalation.question}`, Infinity),
    why: oneLine(`${templates.denied.why} ${describeRemedy(denied)}`, Infinity),
    options: escalation.options.map((option) => ({ ...option, label: labels[option.id] ?? option.label })),
  };
}

function isOptionAvailable(
  option: OptionId,
  { work, facts, worktree, byHand, commit, gateRuns }: Context,
  event: EscalatingEvent,
): boolean {
  const denials = (event.type === 'blocked' && event.denied?.denials) || [];
  if (option === 'allow') return ordinaryDenials(denials).length > 0;
  if (option === 'expose') return variableDenials(denials).length > 0;
  // If `setup` was denied something, there is no worktree to work in yet.
  if (option === 'take-over' && denials.length > 0 && worktree === undefined) return false;
  if (work.kind === 'dispatch') return option !== 'take-over' && option !== 'replan' && option !== 'draft';
  // A skill has no folder for a person to work in until it has a name.
  if (option === 'take-over') return work.kind !== 'skill' || facts.skill !== undefined;
  if (option === 'edit')
    return event.type === 'blocked' && authorOf(work.playbook, event.toRead) !== undefined;
  if (event.type === 'blocked' && event.reason === 'conflict') {
    if (option === 'retry') return byHand !== 'manual' && mendingStepWrites(work.playbook);
    // This answer goes straight to the push, so the commit must be proven.
    const lastRun = gateRuns.at(-1);
    if (option === 'continue') return lastRun?.pass === true && lastRun.commit === commit;
  }
  if (option !== 'draft') return true;
  // An empty or conflicted change is not worth a draft, and a credential must never be pushed.
  const cannotBeDraft =
    event.type === 'gate-failed' && (hasFailed(event, 'changes') || hasFailed(event, 'secrets'));
  // A rework cannot be a draft, because its open pull request already says that the change is proven.
  return work.playbook.ending === 'pull-request' && !work.rework && !cannotBeDraft;
}

/** Approval covers every file, so all are named. The count comes first in case the text is cut. */
export function describeProtectedFiles(findings: readonly string[], files: readonly string[]): string {
  return findings.length <= maxFindingsShown
    ? findings.join(' ')
    : `Answering yes allows changes to all ${files.length} files, so read the whole change: ${files.join(', ')}.`;
}

function reasonFor(event: EscalatingEvent): { reason: EscalationReason; detail: string } {
  switch (event.type) {
    case 'blocked':
      return event;
    case 'step-failed':
      return { reason: 'agent-failed', detail: event.failure.cause };
    case 'step-malformed':
      return { reason: 'malformed', detail: event.problem };
    case 'step-objected':
      return { reason: 'disagreement', detail: event.objection };
    case 'gate-failed': {
      const { failureKind: kind, findings, protectedFiles = [], disputes = [] } = event;
      if (kind === 'protected')
        return { reason: kind, detail: describeProtectedFiles(findings, protectedFiles) };
      if (kind === 'disputed') {
        const reasons = disputes.map(({ reason }) => `The developer says: ${reason}`);
        return { reason: kind, detail: [...findings.slice(0, maxFindingsShown), ...reasons].join(' ') };
      }
      if (kind === 'undecided')
        return { reason: kind, detail: findings.slice(0, maxFindingsShown).join(' ') };
      return { reason: 'attempts', detail: `The last failure was in ${findings.slice(0, 3).join(' ')}` };
    }
    case 'proof-voided':
      return { reason: 'unsettled', detail: '' };
    case 'commented':
      return { reason: 'comment', detail: event.detail };
  }
}

const publicReasons: EscalationReason[] = [
  'attempts',
  'impossible',
  'protected',
  'disputed',
  'disagreement',
  'card-edited',
  'card-moved',
  'comment',
  'reached-base',
  'submodule',
  'conflict',
];

/** The question to post on the tracker or in a channel. It names no local path. */
export function publicQuestion({ question, denied }: Escalation): string {
  return denied
    ? `${describeDenials(denied, { isPublic: true })} ${templates.denied.question('')}`
    : question;
}

/** The explanation to post on the tracker. It omits details that may quote program output or local paths. */
export function publicExplanation({ reason, why }: Escalation): string {
  return publicReasons.includes(reason) ? why : templates[reason].why;
}
