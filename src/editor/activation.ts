// Creates the extension's parts and registers its views and commands. Activation starts no process and makes no
// request, and the use cases are loaded later.
import path from 'node:path';
import * as vscode from 'vscode';
import type { Editor } from './commands/command.ts';
import { registerCommands } from './commands/register.ts';
import { Hosts } from './hosts.ts';
import { Log } from './log.ts';
import { Panel } from './panel/panel.ts';
import { RunningTickets, Tasks } from './tasks.ts';
import { Tokens } from './tokens.ts';
import { createBoardView } from './views/board-view.ts';
import { keepContextKeys, watchPrerequisites } from './views/context-keys.ts';
import { announceTickets, watchConductors } from './views/notifications.ts';
import { ProveFindings, showProblems } from './views/problems.ts';
import { createPullsView } from './views/pulls-view.ts';
import { provideCommitFiles, Reports } from './views/reports.ts';
import { createConductorBar, createStatusBar } from './views/status-bar.ts';
import { createTicketsView } from './views/tickets-view.ts';
import { Boards } from './workspace/boards.ts';
import { UnsavedEdits } from './workspace/unsaved-edits.ts';
import { Workspace } from './workspace/workspace.ts';

let tasks: Tasks | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = new Log();
  const tokens = new Tokens(context.secrets);
  const hosts = new Hosts(context.extensionPath, tokens);
  const workspace = new Workspace(hosts, log);
  const boards = new Boards(workspace, hosts, log);
  const runningTickets = new RunningTickets(context.workspaceState);
  const panel = new Panel(context.extensionUri, workspace, log);
  const findings = new ProveFindings(context.workspaceState);
  const reports = new Reports();
  const unsavedFolder = path.join(context.globalStorageUri.fsPath, 'unsaved');
  const unsavedEdits = new UnsavedEdits(unsavedFolder, workspace, log);
  tasks = new Tasks(hosts, runningTickets, log);
  const editor = { workspace, boards, tasks, panel, reports, findings, unsavedEdits, hosts, tokens, log };

  context.subscriptions.push(
    workspace,
    boards,
    panel,
    reports,
    context.secrets.onDidChange(() => void boards.refresh()),
    createBoardView(workspace, boards),
    createTicketsView(workspace, log),
    showProblems(workspace, findings),
    findings,
    unsavedEdits,
    createPullsView(workspace, log),
    provideCommitFiles(workspace),
    createStatusBar(workspace),
    createConductorBar(workspace),
    keepContextKeys(workspace),
    watchPrerequisites(workspace, boards, log),
    announceTickets(workspace, runningTickets),
    watchConductors(workspace, runningTickets),
    registerCommands(editor),
    registerChat(editor, context.extensionUri),
    log,
  );
}

/** Pauses the tickets that this window is running. The editor waits a few seconds for that. */
export async function deactivate(): Promise<void> {
  await tasks?.close();
}

/** Registers `@tflo` in the editor's chat. It calls no language model, and its code is loaded on first use. */
function registerChat(editor: Editor, extensionUri: vscode.Uri): vscode.Disposable {
  // Some editors that are built on VS Code have no chat, or refuse participants.
  const { chat } = vscode as { chat?: Partial<typeof vscode.chat> };
  try {
    const participant = chat?.createChatParticipant?.('tflo.chat', async (request, _context, stream, token) =>
      (await import('./chat/respond.ts')).respond(editor, request, stream, token),
    );
    if (!participant) return vscode.Disposable.from();
    participant.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
    participant.followupProvider = {
      provideFollowups: ({ metadata }) => metadata?.followups as vscode.ChatFollowup[] | undefined,
    };
    return vscode.Disposable.from(participant);
  } catch (error) {
    editor.log.bug(error);
    return vscode.Disposable.from();
  }
}
