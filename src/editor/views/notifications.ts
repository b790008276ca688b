// Notifies the user of a ticket's question, delivery or interruption, and of the conductor's escalations. It reads
// tflo's files, so it works whichever process does the work.
import type * as vscode from 'vscode';
import { channels } from '../../model/channels.ts';
import type { EscalationView } from '../../model/views.ts';
import { oneLine } from '../../support/text.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { runCommand, showMessage, type Buttons } from '../messages.ts';
import type { RunningTickets } from '../tasks.ts';
import { appliesTo, questionKey } from '../ticket-actions.ts';
import { stateText } from '../wording.ts';
import type { Folder } from '../workspace/folder.ts';
import { conductorTarget, keyOf, type Workspace, type WorkspaceTicket } from '../workspace/workspace.ts';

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
      const announcement =
        questionNotice(found) ?? deliveryNotice(found) ?? interruptionNotice(found, runningTickets);
      const isNew = announcement?.key !== shownKeys.get(keyOf(found.target));
      shownKeys.set(keyOf(found.target), announcement?.key);
      if (announcement && isNew && (!announcement.isHistory || loadedFolders.has(found.folder)))
        announcement.show();
    }
    for (const folder of workspace.folders)
      if (folder.isLoaded && !folder.settingsProblem) loadedFolders.add(folder);
  });
}

const maxQuickQuestionLength = 300;

function questionNotice({ ticket, target }: WorkspaceTicket): Announcement | undefined {
  const { escalation } = ticket;
  const key = questionKey(ticket);
  // The conductor ends a stuck job (kind `dispatch`), and escalates in its own channel.
  if (!escalation || key === undefined || ticket.kind === 'dispatch') return undefined;
  const { reason, toRead: fileToRead } = escalation;
  const option = escalation.options.find(({ recommended }) => recommended);
  const showDetails = () => runCommand('status', target);
  const buttons: Buttons = {};
  // Open the panel too, because the notification disappears at the first click.
  if (fileToRead)
    buttons['Read and Edit'] = () =>
      showDetails().then(() => runCommand('openArtifact', target, { name: fileToRead }));
  // A notification cuts a long list of denials short, and nobody should allow what they have not seen.
  if (option && (!escalation.denied || escalation.question.length < maxQuickQuestionLength))
    buttons[reason === 'unclear' ? 'Explain' : toTitleCase(option.id)] = () =>
      runCommand('answer', target, { option: option.id, question: key });
  const text = `${formatId(ticket.id)} needs ${inEditorWords(describeNeed(escalation, option?.label))}`;
  return { key, show: () => showMessage('Warning', text, { ...buttons, Details: showDetails }) };
}

function describeNeed({ reason, question, why }: EscalationView, recommended: string | undefined): string {
  if (reason === 'approval') return `your approval. ${why}`;
  if (reason === 'unclear') return `an answer. ${question} ${why}`;
  return `an answer. ${question}${recommended ? ` Recommended: ${recommended}.` : ''}`;
}

function deliveryNotice({ ticket, target }: WorkspaceTicket): Announcement | undefined {
  const { id, kind, title, branch, outcome } = ticket;
  if (outcome?.kind !== 'pull-request' && outcome?.kind !== 'branch') return undefined;
  // A pull request that is reworked, merged or closed was announced when it opened.
  if (ticket.rework || ticket.fate) return undefined;
  const buttons: Buttons = {};
  if (appliesTo.openPullRequest(ticket))
    buttons['Open Pull Request'] = () => runCommand('openPullRequest', target);
  if (appliesTo.openSummary(ticket)) buttons['Open Summary'] = () => runCommand('openSummary', target);
  buttons.Details = () => runCommand('status', target);
  const [key, text] =
    outcome.kind === 'branch'
      ? [branch, `${formatId(id)} is proven, on the branch ${branch}. Nothing was pushed.`]
      : [
          outcome.url,
          `Opened ${stateText(ticket)} for ${kind === 'ticket' ? 'ticket ' : ''}${formatId(id)}: ${title}`,
        ];
  return { key, isHistory: true, show: () => showMessage('Information', text, buttons) };
}

function interruptionNotice(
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
  const text = `${formatId(ticket.id)} was interrupted in its ${ticket.phase} phase: ${ticket.title}`;
  return { key: 'interrupted', show: () => showMessage('Information', text, buttons) };
}

/** `take-over` gives `Take Over`. */
function toTitleCase(id: string): string {
  return id.replaceAll('-', ' ').replace(/\b\w/g, (letter) => letter.toUpperCase());
}

/** Announces the conductor's escalations, whichever process runs it, and offers to restart it after a reload. */
export function watchConductors(workspace: Workspace, runningTickets: RunningTickets): vscode.Disposable {
  const seenByFolder = new WeakMap<Folder, Set<string>>();

  /** Escalations from before this window opened are skipped, as a channel does not record which were handled. */
  function announceEscalations(folder: Folder): void {
    const seenBefore = seenByFolder.get(folder);
    const seenNow = new Set<string>();
    for (const channel of channels) {
      const all = folder.conductor.messagesIn(channel).filter(({ isEscalation }) => isEscalation);
      for (const { key } of all) seenNow.add(`${channel} ${key}`);
      const added = all.filter(({ key }) => seenBefore?.has(`${channel} ${key}`) === false);
      // Show only the first, because the later ones often follow from it.
      const [first] = added;
      if (!first) continue;
      const more = added.length > 1 ? ` (and ${added.length - 1} more)` : '';
      showMessage('Warning', `The conductor needs you${more}. ${inEditorWords(oneLine(first.text, 400))}`, {
        Details: () => runCommand('showChannels', { folder: folder.path, channel }),
      });
    }
    seenByFolder.set(folder, seenNow);
  }

  function offerRestart({ conductor, path, name }: Folder): void {
    // Just after a reload, the window that closed may still be stopping its conductor.
    if (conductor.state !== 'off' || !runningTickets.takeIfRunningAtClose(conductorTarget(path))) return;
    showMessage('Information', `The conductor of ${name} stopped when the window closed.`, {
      Conduct: () => runCommand('conduct', { folder: path }),
    });
  }

  return workspace.onDidChange(() => {
    for (const folder of workspace.projects.filter(({ conductor }) => conductor.saved)) {
      announceEscalations(folder);
      offerRestart(folder);
    }
  });
}
