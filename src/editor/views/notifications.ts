// Notifies the user of a ticket's question, its delivery or its interruption. It reads the journals, so it works
// whichever process runs the ticket.
import type * as vscode from 'vscode';
import type { EscalationView } from '../../model/views.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { runCommand, emit, type Buttons } from '../messages.ts';
import { forPalette } from '../palette.ts';
import { appliesTo, questionKey } from '../ticket-actions.ts';
import { stateText } from '../wording.ts';
import type { RunningTickets } from '../workspace/running-tickets.ts';
import type { Folder } from '../workspace/folder.ts';
import { keyOf } from '../workspace/target.ts';
import type { WorkspaceTicket, Workspace } from '../workspace/workspace.ts';

interface Announcement {
  /** An announcement with the same key is shown only once. */
  key: string;
  show: () => void;
  /** It needs no action, so it is skipped if it happened before the window opened. */
  isHistory?: boolean;
}

export function announceTickets(workspace: Workspace, runningTickets: RunningTickets): vscode.Disposable {
  const shownKeys = new Map<string, string | undefined>();
  const loadedFolders = new WeakSet<Folder>();

  return workspace.onDidChange(() => {
    for (const found of workspace.tickets) {
      const news = question(found) ?? delivery(found) ?? interruption(found, runningTickets);
      const isNew = news?.key !== shownKeys.get(keyOf(found.target));
      shownKeys.set(keyOf(found.target), news?.key);
      if (news && isNew && (!news.isHistory || loadedFolders.has(found.folder))) news.show();
    }
    for (const folder of workspace.folders)
      if (folder.isLoaded && !folder.settingsProblem) loadedFolders.add(folder);
  });
}

function question({ ticket, target }: WorkspaceTicket): Announcement | undefined {
  const { escalation } = ticket;
  const key = questionKey(ticket);
  // The conductor ends a job that is stuck, and escalates in its own channel.
  if (!escalation || key === undefined || ticket.kind === 'dispatch') return undefined;
  const { reason, toRead } = escalation;
  const option = escalation.options.find(({ recommended }) => recommended);
  const details = () => runCommand('status', target);
  const buttons: Buttons = {};
  // Open the panel too, because the notification disappears at the first click.
  if (toRead)
    buttons['Read and Edit'] = () =>
      details().then(() => runCommand('openArtifact', target, { name: toRead }));
  if (option)
    buttons[reason === 'unclear' ? 'Explain' : titleOf(option.id)] = () =>
      runCommand('answer', target, { option: option.id, question: key });
  const text = `${tagOf(ticket.id)} needs ${forPalette(describeNeed(escalation, option?.label))}`;
  return { key, show: () => emit('Warning', text, { ...buttons, Details: details }) };
}

function describeNeed({ reason, question, why }: EscalationView, recommended: string | undefined): string {
  if (reason === 'approval') return `your approval. ${why}`;
  if (reason === 'unclear') return `an answer. ${question} ${why}`;
  return `an answer. ${question}${recommended ? ` Recommended: ${recommended}.` : ''}`;
}

function delivery({ ticket, target }: WorkspaceTicket): Announcement | undefined {
  const { id, kind, title, branch, outcome } = ticket;
  if (outcome?.kind !== 'pull-request' && outcome?.kind !== 'branch') return undefined;
  // The pull request was announced when it was opened.
  if (ticket.rework || ticket.fate) return undefined;
  const buttons: Buttons = {};
  if (appliesTo.openPullRequest(ticket))
    buttons['Open Pull Request'] = () => runCommand('openPullRequest', target);
  if (appliesTo.openSummary(ticket)) buttons['Open Summary'] = () => runCommand('openSummary', target);
  buttons.Details = () => runCommand('status', target);
  const [key, text] =
    outcome.kind === 'branch'
      ? [branch, `${tagOf(id)} is proven, on the branch ${branch}. Nothing was pushed.`]
      : [
          outcome.url,
          `Opened ${stateText(ticket)} for ${kind === 'ticket' ? 'ticket ' : ''}${tagOf(id)}: ${title}`,
        ];
  return { key, isHistory: true, show: () => emit('Information', text, buttons) };
}

function interruption(
  { ticket, target, folder }: WorkspaceTicket,
  runningTickets: RunningTickets,
): Announcement | undefined {
  // Just after a reload, the window that closed may still be stopping its agent.
  if (appliesTo.pause(ticket)) return undefined;
  const wasPausedByReload = runningTickets.takeIfRunningAtClose(target) && ticket.condition === 'paused';
  if (!wasPausedByReload && ticket.condition !== 'interrupted') return undefined;
  // The conductor's next pass resumes its own jobs.
  if (ticket.kind === 'dispatch') return undefined;
  const buttons: Buttons = {
    ...(folder.hasLoopToResume && { 'Resume the Loop': () => runCommand('resume', { folder: folder.path }) }),
    Resume: () => runCommand('resume', target),
    Details: () => runCommand('status', target),
  };
  const text = `${tagOf(ticket.id)} was interrupted in its ${ticket.phase} phase: ${ticket.title}`;
  return { key: 'interrupted', show: () => emit('Information', text, buttons) };
}

/** `take-over` gives `Take Over`. */
function titleOf(id: string): string {
  return id.replaceAll('-', ' ').replace(/\b\w/g, (letter) => letter.toUpperCase());
}
