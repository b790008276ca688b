// Builds a ticket's row in the Tickets view, with all the rows below it.
import type { Change } from '../../api/use-cases/changes.ts';
import type { Result } from '../../model/failure.ts';
import { isDelivered } from '../../model/run.ts';
import type { TicketView } from '../../model/views.ts';
import { branchOf, nameOf, typeOf } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { artifactName } from '../artifacts.ts';
import { actionsFor, appliesTo, isActive, pullOf } from '../ticket-actions.ts';
import { adviceOf, iconOf, pullNameOf, spentText, stateText } from '../wording.ts';
import type { Target } from '../workspace/target.ts';
import type { WorkspaceTicket } from '../workspace/workspace.ts';
import { artifactRows, changeRows, opensArtifact } from './file-rows.ts';
import { phaseRows, type ReportOf } from './phase-rows.ts';
import type { Row } from './tree.ts';

export const ticketKey = ({ folder, id }: Target) => `${folder}/${id}`;

export function ticketRow(
  { ticket, target }: Pick<WorkspaceTicket, 'ticket' | 'target'>,
  reportOf: ReportOf,
  change?: Result<Change>,
): Row {
  const key = ticketKey(target);
  const spent = spentText({ ...ticket, status: 'done' }, ticket.unreported.includes('usd'));
  const parts = [
    ...actionRows(ticket),
    ...phaseRows(ticket, reportOf),
    ...changeRows(ticket, change),
    ...artifactRows(ticket),
  ];
  return {
    key,
    target,
    label: nameOf(ticket),
    description: stateText(ticket),
    tooltip: [
      nameOf(ticket),
      `${typeOf(ticket)}; ${stateText(ticket)}`,
      ticket.kind !== 'dispatch' && `Branch: ${branchOf(ticket)}`,
      spent !== '' && `Spent: ${spent}`,
      adviceOf(ticket),
    ],
    icon: ticketIcon(ticket),
    tags: ['ticket', ...actionsFor(ticket)],
    onClick: 'status',
    isCollapsed: !isActive(ticket) || ticket.kind === 'dispatch',
    children: nestUnder(key, target, parts),
  };
}

/** A long title hides the description, so the icon shows the state too. */
export function ticketIcon(ticket: TicketView): Row['icon'] {
  if (ticket.escalation) return [iconOf(ticket), 'editorWarning.foreground'];
  if (hasFailed(ticket)) return ['error', 'testing.iconFailed'];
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
