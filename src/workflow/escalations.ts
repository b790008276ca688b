import type { Escalation, EscalationReason, OptionId } from '../model/escalation.ts';
import type { EventOf } from '../model/event.ts';
import { hasFailed } from '../model/proof.ts';
import { stepNamed, stepsOf } from '../model/steps.ts';
import { oneLine } from '../support/text.ts';
import { labels, templates } from './questions.ts';
import type { Context } from './reducers/context.ts';

/** The events that can end in an escalation. */
export type Escalating = EventOf<
  | 'blocked'
  | 'step-failed'
  | 'step-malformed'
  | 'step-objected'
  | 'gate-failed'
  | 'proof-voided'
  | 'commented'
>;

const maxFindingsAsked = 5;

export function escalationFor(context: Context, event: Escalating): Escalation {
  const { reason, detail } = problemOf(event);
  const { question, why, confidence, options } = templates[reason];
  const step = stepNamed(context, event.step);
  const labelOf = (id: OptionId) => (id === 'abort' && !context.work.card ? 'Give it up' : labels[id]);
  const made = stepsOf(context).filter(
    ({ id }) => context.steps[id]?.status === 'done' || (id === step?.id && event.type === 'step-objected'),
  );
  return {
    reason,
    question: question(step?.role ?? (step ? `${step.label.toLowerCase()} step` : 'gate')),
    why: `${oneLine(detail, 1500)} ${why}`.trim(),
    confidence,
    options: options
      .map((option) => (typeof option === 'string' ? ([option, labelOf(option)] as const) : option))
      .filter(([id]) => fits(id, context, event))
      .map(([id, label], index) => ({ id, label, recommended: index === 0 })),
    step: event.type === 'gate-failed' ? undefined : event.step,
    ran: 'ran' in event ? event.ran : undefined,
    artifacts: [...new Set(made.flatMap(({ produces }) => produces ?? []))],
    ...(event.type === 'blocked' && { toRead: event.toRead, card: event.card }),
    comments: 'comments' in event ? event.comments : undefined,
  };
}

function fits(option: OptionId, { work, facts }: Context, event: Escalating): boolean {
  if (work.kind === 'dispatch') return option !== 'take-over' && option !== 'replan' && option !== 'draft';
  // A skill has no folder to finish by hand until it has a name.
  if (option === 'take-over') return work.kind !== 'skill' || facts.skill !== undefined;
  // What tflo assembled would only come out the same again.
  if (option === 'edit')
    return work.playbook.steps.some(
      ({ role, produces }) => role && event.type === 'blocked' && produces === event.toRead,
    );
  if (option !== 'draft') return true;
  // An empty or conflicted diff is not worth a draft, and a credential is never pushed.
  const isUnfit =
    event.type === 'gate-failed' && (hasFailed(event, 'changes') || hasFailed(event, 'secrets'));
  // A pull request that is open says that it is proven.
  return work.playbook.ending === 'pull-request' && !work.rework && !isUnfit;
}

/** A yes covers every one of them, so none may go unmentioned. The count comes first, as a long text is cut. */
export function protectedText(findings: readonly string[], files: readonly string[]): string {
  return findings.length <= maxFindingsAsked
    ? findings.join(' ')
    : `A yes allows all ${files.length} of them, so read the whole change: ${files.join(', ')}.`;
}

function problemOf(event: Escalating): { reason: EscalationReason; detail: string } {
  switch (event.type) {
    case 'blocked':
      return event;
    case 'step-failed':
      return { reason: 'agent-failed', detail: event.failure.cause };
    case 'step-malformed':
      return { reason: 'malformed', detail: event.problem };
    case 'step-objected':
      return { reason: 'disagreement', detail: event.objection };
    case 'gate-failed':
      if (event.setback === 'protected')
        return { reason: 'protected', detail: protectedText(event.findings, event.protectedFiles ?? []) };
      if (event.setback === 'undecided')
        return { reason: 'undecided', detail: event.findings.slice(0, maxFindingsAsked).join(' ') };
      return {
        reason: 'attempts',
        detail: `The last failure was in ${event.findings.slice(0, 3).join(' ')}`,
      };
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
  'disagreement',
  'card-edited',
  'card-moved',
  'comment',
  'reached-base',
  'submodule',
];

/** What a program printed, or what lies on this machine, is for the owner and not for the whole board. */
export function whyForTheBoard({ reason, why }: Escalation): string {
  return publicReasons.includes(reason) ? why : templates[reason].why;
}
