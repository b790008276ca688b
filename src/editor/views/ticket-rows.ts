// Builds a ticket's row in the Tickets view, and below it the rows of its phases, steps and gate runs.
// The kind `dispatch` is a job of the conductor, and `fate` says whether a pull request was merged or closed.
import type { Change } from '../../api/use-cases/changes.ts';
import type { FindingView, GateReport } from '../../api/use-cases/findings.ts';
import type { Result } from '../../model/failure.ts';
import { isDelivered } from '../../model/run.ts';
import { addUsage } from '../../model/usage.ts';
import type { StepView, TicketView } from '../../model/views.ts';
import { shortId } from '../../support/text.ts';
import { shownBranch, idAndTitle, shownType } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { actionsFor, appliesTo, artifactName, isActive, pullOf } from '../ticket-actions.ts';
import { adviceOf, iconOf, phasesOf, pullNameOf, spentText, stateText, type PhaseView } from '../wording.ts';
import type { Target, WorkspaceTicket } from '../workspace/workspace.ts';
import { artifactRows, changeRows, opensArtifact } from './file-rows.ts';
import type { Row } from './tree.ts';

export const ticketKey = ({ folder, id }: Target) => `${folder}/${id}`;

export function ticketRow(
  { ticket, target }: Pick<WorkspaceTicket, 'ticket' | 'target'>,
  reportOf: ReportOf,
  change?: Result<Change>,
): Row {
  const key = ticketKey(target);
  const spent = spentText({ ...ticket, status: 'done' }, ticket.unreported.includes('usd'));
  const childRows = [
    ...actionRows(ticket),
    ...phaseRows(ticket, reportOf),
    ...changeRows(ticket, change),
    ...artifactRows(ticket),
  ];
  return {
    key,
    target,
    label: idAndTitle(ticket),
    description: stateText(ticket),
    tooltip: [
      idAndTitle(ticket),
      `${shownType(ticket)}; ${stateText(ticket)}`,
      ticket.kind !== 'dispatch' && `Branch: ${shownBranch(ticket)}`,
      spent !== '' && `Spent: ${spent}`,
      adviceOf(ticket),
    ],
    icon: ticketIcon(ticket),
    tags: ['ticket', ...actionsFor(ticket)],
    onClick: 'status',
    isCollapsed: !isActive(ticket) || ticket.kind === 'dispatch',
    children: nestUnder(key, target, childRows),
  };
}

/** A long title hides the description, so the icon shows the state too. */
export function ticketIcon(ticket: TicketView): Row['icon'] {
  if (ticket.escalation) return [iconOf(ticket), 'editorWarning.foreground'];
  if (hasFailed(ticket)) return failedIcon;
  return [iconOf(ticket), isDelivered(ticket.outcome) && !ticket.fate ? 'testing.iconPassed' : undefined];
}

/** Something went wrong, and nothing goes on until a person resumes it. */
const hasFailed = ({ problem, condition }: TicketView) => problem !== undefined && condition === 'paused';

function nestUnder(parent: string, target: Target, rows: Row[] = []): Row[] {
  return rows.map((row) => {
    const key = `${parent}/${row.key}`;
    return { ...row, key, target, children: nestUnder(key, target, row.children) };
  });
}

/** The rows that the user can act on, which come before the ticket's history. */
function actionRows(ticket: TicketView): Row[] {
  const { escalation, document } = ticket;
  const pull = pullOf(ticket);
  const advice = adviceOf(ticket);
  const rows: (Row | false | undefined)[] = [
    escalation && {
      key: 'question',
      label: escalation.reason === 'approval' ? 'Needs your approval' : 'Needs an answer',
      description: inEditorWords(escalation.question),
      icon: ['comment-discussion', 'editorWarning.foreground'],
      onClick: 'status',
    },
    escalation &&
      document && {
        key: 'document',
        label: `Open ${artifactName(ticket, document.file)}`,
        icon: ['go-to-file'],
        ...opensArtifact(artifactName(ticket, document.file)),
      },
    appliesTo.openSummary(ticket) && {
      key: 'summary',
      label: 'Open the summary',
      icon: ['go-to-file'],
      onClick: 'openSummary',
    },
    pull && {
      key: 'pull-request',
      label: `Open ${pullNameOf(ticket)}`,
      description: ticket.fate,
      tooltip: [pull.url],
      icon: ['link-external'],
      onClick: 'openPullRequest',
    },
    advice !== undefined && {
      key: 'advice',
      label: advice,
      icon: [ticket.problem ? 'warning' : 'info'],
      onClick: 'status',
    },
  ];
  return rows.filter((row) => typeof row === 'object');
}

type ReportOf = (run: TicketView['gateRuns'][number]) => GateReport | undefined;

const failedIcon: Row['icon'] = ['error', 'testing.iconFailed'];
const askingIcon: Row['icon'] = ['question', 'editorWarning.foreground'];
const stepIcons: Record<StepView['status'], Row['icon']> = {
  waiting: ['circle-large-outline', 'disabledForeground'],
  running: ['loading~spin'],
  interrupted: ['debug-pause'],
  done: ['pass', 'testing.iconPassed'],
  skipped: ['circle-slash', 'disabledForeground'],
};

/** The current phase is expanded, and so is Verify once the gate has run. */
function phaseRows(ticket: TicketView, reportOf: ReportOf): Row[] {
  const { steps, gateRuns } = ticket;
  return phasesOf(ticket).map((each) => {
    const { phase, label } = each;
    const phaseSteps = steps.filter((step) => step.phase === phase);
    const gates = phase === 'verifying' ? gateRows(ticket, reportOf) : [];
    const gateTimes = phase === 'verifying' ? gateRuns.map((run) => reportOf(run)?.spentMs ?? 0) : [];
    const [state, icon] = describePhase(ticket, each);
    const isOpen = isActive(ticket) && (each.progress === 'here' || gateTimes.length > 0);
    return {
      // The editor applies a new collapsed state only to a row with a new key.
      key: `phase/${phase}/${isOpen ? 'open' : 'shut'}`,
      isCollapsed: !isOpen,
      label,
      description: [state, totalSpentText(phaseSteps, gateTimes)].filter(Boolean).join(' · '),
      icon,
      children: [...gates, ...phaseSteps.map((step) => stepRow(ticket, step))],
    };
  });
}

function totalSpentText(steps: StepView[], otherTimesMs: number[] = []): string {
  const spentMs = [...steps.map((step) => step.spentMs), ...otherTimesMs].reduce((sum, ms) => sum + ms, 0);
  const usage = steps.reduce((sum, step) => addUsage(sum, step.usage), {});
  return spentText({ status: 'done', spentMs, usage });
}

function describePhase(ticket: TicketView, { phase, progress }: PhaseView): [string, Row['icon']] {
  const { condition, gateRuns, attempt, maxAttempts } = ticket;
  // Verify keeps showing the last failure while the agent works on the next attempt.
  const hasFailed = phase === 'verifying' && gateRuns.at(-1)?.pass === false;
  if (progress === 'failed' || (progress === 'ahead' && hasFailed)) return ['failed', failedIcon];
  if (progress === 'skipped') return ['skipped', stepIcons.skipped];
  if (progress !== 'here') return ['', progress === 'done' ? stepIcons.done : stepIcons.waiting];
  if (condition === 'escalated') return ['waits for you', askingIcon];
  if (condition === 'ended') return ['given up', stepIcons.skipped];
  const attemptText =
    phase !== 'pr-ready' && ticket.kind !== 'dispatch' && `attempt ${attempt}/${maxAttempts}`;
  const words = [condition.replace('-', ' '), attemptText].filter(Boolean).join(' · ');
  return [
    words,
    condition === 'running' ? ['circle-large-filled', 'progressBar.background'] : [iconOf(ticket)],
  ];
}

function stepRow(ticket: TicketView, step: StepView): Row {
  const artifact = step.artifact && artifactName(ticket, step.artifact);
  const isAsking = ticket.escalation !== undefined && ticket.step === step.id;
  return {
    key: `step/${step.id}`,
    label: step.label,
    description: [isAsking ? 'waits for you' : spentText(step), artifact].filter(Boolean).join(' · '),
    tooltip: [
      `${step.label}: ${step.status}`,
      totalSpentText([step]) || undefined,
      step.summary,
      artifact && `A click opens ${artifact}.`,
    ],
    icon: isAsking ? askingIcon : stepIcons[step.status],
    ...(artifact && opensArtifact(artifact)),
  };
}

function gateRows({ gateRuns, phase, condition }: TicketView, reportOf: ReportOf): Row[] {
  const rows = gateRuns.map((each): Row => {
    const { run: gateRunNumber, commit, pass, findings } = each;
    const report = reportOf(each);
    const verdict = pass ? 'passed' : 'failed';
    return {
      key: `gate/${gateRunNumber}`,
      label: `Gate ${gateRunNumber}`,
      description: [verdict, totalSpentText([], [report?.spentMs ?? 0]), findings.join(' ')]
        .filter(Boolean)
        .join(' · '),
      tooltip: [`Commit ${shortId(commit)} ${verdict}`, ...findings],
      icon: pass ? stepIcons.done : failedIcon,
      isCollapsed: true,
      // Only the latest run's findings open a file, because the code has changed since the earlier runs.
      children: report?.findings.map((finding, index) =>
        findingRow(finding, index, each === gateRuns.at(-1)),
      ),
    };
  });
  if (phase !== 'verifying' && phase !== 'implementing') return rows;
  const status = phase === 'verifying' && condition === 'running' ? 'running' : 'waiting';
  const gateRunNumber = (gateRuns.at(-1)?.run ?? 0) + 1;
  const description = status === 'running' ? status : '';
  return [
    ...rows,
    { key: 'gate/next', label: `Gate ${gateRunNumber}`, description, icon: stepIcons[status] },
  ];
}

function findingRow(finding: FindingView, index: number, opensFile: boolean): Row {
  const { rule, blocking, message, file, line } = finding;
  return {
    key: String(index),
    label: message,
    description: rule,
    tooltip: [`${rule}: ${message}`, file && [file, line].filter(Boolean).join(':')],
    icon: blocking ? failedIcon : ['warning', 'editorWarning.foreground'],
    ...(opensFile &&
      file !== undefined && { onClick: 'openFile', clickOptions: { file, line: String(line ?? 1) } }),
  };
}
