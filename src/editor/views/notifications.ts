// What is worth interrupting a person for. It goes by the journals, so it holds whoever drives the ticket.
import type * as vscode from 'vscode';
import type { EscalationView } from '../../model/views.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { runCommand, emit, type Buttons } from '../messages.ts';
import { forPalette } from '../palette.ts';
import { appliesTo, questionKey } from '../ticket-actions.ts';
import { stateOf } from '../wording.ts';
import type { Driven } from '../workspace/driven.ts';
import type { Folder } from '../workspace/folder.ts';
import { keyOf } from '../workspace/target.ts';
import type { Located, Workspace } from '../workspace/workspace.ts';

interface News {
  /** The same news is told once. */
  key: string;
  emit: () => void;
  /** It asks nothing of anyone, so it is not told if it happened before the window opened. */
  isHistory?: boolean;
}

export function watchForNews(workspace: Workspace, driven: Driven): vscode.Disposable {
  const told = new Map<string, string | undefined>();
  const seen = new WeakSet<Folder>();

  return workspace.onDidChange(() => {
    for (const located of workspace.tickets) {
      const news = question(located) ?? delivery(located) ?? interruption(located, driven);
      const isNew = news?.key !== told.get(keyOf(located.target));
      told.set(keyOf(located.target), news?.key);
      if (news && isNew && (!news.isHistory || seen.has(located.folder))) news.emit();
    }
    for (const folder of workspace.folders) if (folder.isLoaded && !folder.settingsProblem) seen.add(folder);
  });
}

function question({ ticket, target }: Located): News | undefined {
  const { escalation } = ticket;
  const key = questionKey(ticket);
  // The conductor ends a dispatch that is stuck, and escalates in its channel.
  if (!escalation || key === undefined || ticket.kind === 'dispatch') return undefined;
  const { reason, toRead } = escalation;
  const option = escalation.options.find(({ recommended }) => recommended);
  const details = () => runCommand('status', target);
  const buttons: Buttons = {};
  // The panel comes too, as this notification goes at the first click.
  if (toRead)
    buttons['Read and Edit'] = () =>
      details().then(() => runCommand('openArtifact', target, { name: toRead }));
  if (option)
    buttons[reason === 'unclear' ? 'Explain' : titleOf(option.id)] = () =>
      runCommand('answer', target, { option: option.id, question: key });
  const text = `${tagOf(ticket.id)} needs ${forPalette(needOf(escalation, option?.label))}`;
  return { key, emit: () => emit('Warning', text, { ...buttons, Details: details }) };
}

function needOf({ reason, question, why }: EscalationView, recommended: string | undefined): string {
  if (reason === 'approval') return `your approval. ${why}`;
  if (reason === 'unclear') return `an answer. ${question} ${why}`;
  return `an answer. ${question}${recommended ? ` Recommended: ${recommended}.` : ''}`;
}

function delivery({ ticket, target }: Located): News | undefined {
  const { id, kind, title, branch, outcome } = ticket;
  if (outcome?.kind !== 'pull-request' && outcome?.kind !== 'branch') return undefined;
  // Its pull request was opened earlier.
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
          `Opened ${stateOf(ticket)} for ${kind === 'ticket' ? 'ticket ' : ''}${tagOf(id)}: ${title}`,
        ];
  return { key, isHistory: true, emit: () => emit('Information', text, buttons) };
}

function interruption({ ticket, target, folder }: Located, driven: Driven): News | undefined {
  // Just after a reload, the window that closed may still be stopping its agent.
  if (appliesTo.pause(ticket)) return undefined;
  const wasLeft = driven.takeLeftOver(target) && ticket.condition === 'paused';
  if (!wasLeft && ticket.condition !== 'interrupted') return undefined;
  // The next pass takes it up.
  if (ticket.kind === 'dispatch') return undefined;
  const buttons: Buttons = {
    ...(folder.hasLoopToResume && { 'Resume the Loop': () => runCommand('resume', { folder: folder.path }) }),
    Resume: () => runCommand('resume', target),
    Details: () => runCommand('status', target),
  };
  const text = `${tagOf(ticket.id)} was interrupted in its ${ticket.phase} phase: ${ticket.title}`;
  return { key: 'interrupted', emit: () => emit('Information', text, buttons) };
}

/** `take-over` gives `Take Over`. */
function titleOf(id: string): string {
  return id.replaceAll('-', ' ').replace(/\b\w/g, (letter) => letter.toUpperCase());
}
