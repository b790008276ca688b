// Converts a ticket's view into the data of the panel's ticket page, including its diagram of the phases.
import type {
  PanelDocument,
  PanelPath,
  PanelQuestion,
  PanelStep,
  PanelTicket,
  PhaseBox,
} from '../../api/views/panel-messages.ts';
import { formatDollars } from '../../model/budget.ts';
import { describeExit } from '../../model/escalation.ts';
import { isDelivered } from '../../model/run.ts';
import type { EscalationView, StepView, TicketView, TransitionView } from '../../model/views.ts';
import { unescaped } from '../../support/markdown.ts';
import { redact } from '../../support/secrets.ts';
import { clip, oneLine, plain, plural, shortId } from '../../support/text.ts';
import { shownBranch, formatId, shownType } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { noteUseOf } from '../answer-notes.ts';
import { actionsFor, artifactName, artifactsOf, questionKey } from '../ticket-actions.ts';
import { adviceOf, phasesOf, spentText, stateText } from '../wording.ts';

export function panelTicket(
  folder: string,
  ticket: TicketView,
  journal: readonly TransitionView[],
): PanelTicket {
  const { id, base, escalation, document, usage, unreported } = ticket;
  const advice = adviceOf(ticket);
  return {
    target: { folder, id },
    tag: formatId(id),
    title: oneLine(ticket.title, 300),
    type: shownType(ticket),
    branch: shownBranch(ticket),
    base,
    state: stateText(ticket),
    advice: advice && clip(plain(advice), 4000),
    mood: moodOf(ticket),
    cost: usage.usd === undefined ? undefined : formatDollars(usage.usd, unreported.includes('usd')),
    stages: phaseBoxesOf(ticket, journal),
    ...arrowsOf(ticket),
    steps: ticket.steps.map(stepOf),
    actions: actionsFor(ticket),
    question: escalation && questionOf(ticket, escalation),
    document: document && { name: artifactName(ticket, document.file), sections: sectionsOf(document.text) },
    artifacts: artifactsOf(ticket),
  };
}

/** The mood chooses the icon and the colour of the ticket's state. */
function moodOf({ condition, problem, outcome }: TicketView): PanelTicket['mood'] {
  if (condition === 'running') return 'running';
  if (condition === 'escalated') return 'asking';
  if (condition === 'ended') return isDelivered(outcome) ? 'done' : 'failed';
  if (condition === 'waiting') return problem?.kind === 'network' ? 'offline' : 'waiting';
  return 'held';
}

function stepOf(step: StepView): PanelStep {
  const { label, status, summary } = step;
  return {
    label: oneLine(label),
    status,
    summary: status === 'done' ? oneLine(summary ?? '', 300) : '',
    spent: spentText(step),
  };
}

function questionOf(ticket: TicketView, escalation: EscalationView): PanelQuestion {
  const { question, why, confidence, options, ran: failedCommand } = escalation;
  return {
    key: questionKey(ticket) ?? '',
    question: inEditorWords(plain(question)),
    why: inEditorWords(plain(why)),
    confidence,
    options: options.map((option) => ({
      ...option,
      needsNote: noteUseOf(ticket, option.id)?.isRequired ?? false,
    })),
    ran: failedCommand && {
      command: oneLine(failedCommand.command, 500),
      ending: describeExit(failedCommand),
      output: plain(failedCommand.output).trim(),
    },
  };
}

/** Splits Markdown at its headings. The rest stays plain text, with the escapes outside code removed. */
function sectionsOf(markdown: string): PanelDocument['sections'] {
  const parts = ['', ...redact(plain(markdown)).split(/^#{1,3} (.*)$/m)].map((text) =>
    unescaped(text).trim(),
  );
  return parts
    .flatMap((heading, index) => (index % 2 === 0 ? [{ heading, text: parts[index + 1] ?? '' }] : []))
    .filter(({ heading, text }) => heading !== '' || text !== '');
}

const detailByPhase = { implementing: implementDetail, verifying: verifyDetail, 'pr-ready': publishDetail };

function phaseBoxesOf(ticket: TicketView, journal: readonly TransitionView[]): PhaseBox[] {
  const { condition, escalation } = ticket;
  // These two questions are a normal part of a run, so the phase is not shown as failed.
  const isRoutineQuestion = escalation?.reason === 'approval' || escalation?.reason === 'unclear';
  const hasPhaseFailed = (condition === 'escalated' && !isRoutineQuestion) || condition === 'ended';
  const currentStatus = condition === 'running' ? 'running' : hasPhaseFailed ? 'failed' : 'held';
  return phasesOf(ticket, journal).map(({ phase, label, progress }) => ({
    label,
    status: progress === 'here' ? currentStatus : progress,
    detail: detailByPhase[phase](ticket, progress === 'here'),
  }));
}

function arrowsOf(ticket: TicketView): Pick<PanelTicket, 'retry' | 'escalation'> {
  const { kind, phase, condition, attempt, maxAttempts } = ticket;
  const hasEnded = condition === 'ended';
  const retry: PanelPath =
    attempt > 1
      ? {
          status: phase === 'implementing' ? 'live' : 'taken',
          label: `Retry ${attempt - 1} of ${maxAttempts - 1}`,
        }
      : { status: 'unused', label: `Up to ${plural(maxAttempts - 1, 'retry', 'retries')}` };
  // An arrow that can no longer be followed is not drawn. `dispatch` is a conductor's job, which has no retries.
  const lacksRetry = kind === 'dispatch' || (attempt === 1 && (hasEnded || maxAttempts === 1));
  const escalation: PanelPath =
    condition === 'escalated'
      ? { status: 'live', label: 'Needs your answer' }
      : { status: 'unused', label: 'Asks you if stuck' };
  return { retry: lacksRetry ? undefined : retry, escalation: hasEnded ? undefined : escalation };
}

function implementDetail(
  { kind, steps, step, attempt, maxAttempts }: TicketView,
  isCurrentPhase: boolean,
): string {
  if (kind === 'dispatch') return steps[0]?.label ?? '';
  // The parts of a step run in parallel, so several steps can be running.
  const currentSteps = steps.filter(({ id, status }) => id === step || status === 'running');
  const label = isCurrentPhase && currentSteps.map((each) => each.label).join(', ');
  return `${label ? `${label}, attempt` : 'Attempt'} ${attempt} of ${maxAttempts}`;
}

function verifyDetail({ gateRuns, condition }: TicketView, isCurrentPhase: boolean): string {
  const last = gateRuns.at(-1);
  if (isCurrentPhase && condition === 'running') return `Gate run ${(last?.run ?? 0) + 1}`;
  if (!last) return '';
  if (last.pass) return `${shortId(last.commit)} passed`;
  const failures = gateRuns.filter(({ pass }) => !pass).length;
  return failures === 1 ? 'Failed once' : `Failed ${failures} times`;
}

function publishDetail({ outcome, rework, fate: mergedOrClosed }: TicketView): string {
  if (outcome?.kind === 'comment') return 'Posted';
  if (rework?.pull)
    return `#${rework.pull.number} ${mergedOrClosed ?? (isDelivered(outcome) ? 'updated' : 'is open')}`;
  if (outcome?.kind === 'branch') return 'Ready for review';
  if (outcome?.kind !== 'pull-request') return '';
  return outcome.number
    ? `#${outcome.number} ${mergedOrClosed ?? (outcome.draft ? 'opened as a draft' : 'opened')}`
    : 'Written as a file';
}
