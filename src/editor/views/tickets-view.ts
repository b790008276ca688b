import * as vscode from 'vscode';
import { plural } from '../../support/text.ts';
import { failureText } from '../advice.ts';
import type { Log } from '../log.ts';
import { appliesTo } from '../ticket-actions.ts';
import { Changes } from '../workspace/changes.ts';
import type { Workspace, WorkspaceTicket } from '../workspace/workspace.ts';
import { changesKey } from './file-rows.ts';
import { ticketKey, ticketRow } from './ticket-rows.ts';
import { notesByFolder, rowsByFolder, Tree } from './tree.ts';

/** Creates the Tickets view, which shows the active and recent tickets. */
export function createTicketsView(workspace: Workspace, log: Log): vscode.Disposable {
  const tree = new Tree('tflo.tickets', { showCollapseAll: true });
  /** Whether each row that the user has toggled is expanded. */
  const toggled = new Map<string, boolean>();
  const showsChanges = ({ target }: WorkspaceTicket) =>
    tree.view.visible &&
    toggled.get(`${ticketKey(target)}/${changesKey}`) === true &&
    [target.folder, ticketKey(target)].every((key) => toggled.get(key) !== false);
  const changes = new Changes(() => workspace.tickets.filter(showsChanges), render, log);

  function render(): void {
    const { projects, tickets } = workspace;
    const rows = rowsByFolder(projects, (folder) =>
      tickets
        .filter((each) => each.folder === folder)
        .map((each) => ticketRow(each, (run) => folder.gateReports.of(each.ticket, run), changes.of(each))),
    );
    tree.show(
      tickets.length > 0 ? rows : [],
      notesByFolder(projects, ({ problems }) => problems.map(failureText)),
    );
    const value = tickets.filter(({ ticket }) => appliesTo.answer(ticket)).length;
    tree.view.badge = { value, tooltip: `${plural(value, 'ticket needs', 'tickets need')} an answer` };
  }

  function toggle(key: string, isOpen: boolean): void {
    toggled.set(key, isOpen);
    void changes.refresh();
  }

  return vscode.Disposable.from(
    workspace.onDidChange(render),
    workspace.onDidChange(changes.refresh),
    tree.view.onDidChangeVisibility(changes.refresh),
    tree.view.onDidExpandElement(({ element }) => toggle(element.key, true)),
    tree.view.onDidCollapseElement(({ element }) => toggle(element.key, false)),
    changes,
    tree,
  );
}
