// The Tickets view, which shows the active and recent tickets.
import * as vscode from 'vscode';
import type { Change } from '../../api/use-cases/changes.ts';
import type { Result } from '../../model/failure.ts';
import { diskFailure } from '../../support/files.ts';
import { plural } from '../../support/text.ts';
import { failureText } from '../advice.ts';
import type { Log } from '../log.ts';
import { appliesTo, isActive } from '../ticket-actions.ts';
import { coalesce } from '../workspace/coalesce.ts';
import { keyOf, type Workspace, type WorkspaceTicket } from '../workspace/workspace.ts';
import { changesKey } from './file-rows.ts';
import { ticketKey, ticketRow } from './ticket-rows.ts';
import { notesByFolder, rowsByFolder, Tree } from './tree.ts';

export function createTicketsView(workspace: Workspace, log: Log): vscode.Disposable {
  const tree = new Tree('tflo.tickets', { showCollapseAll: true });
  /** Whether each row that the user has toggled is expanded. */
  const expandedByKey = new Map<string, boolean>();
  const showsChanges = ({ target }: WorkspaceTicket) =>
    tree.view.visible &&
    expandedByKey.get(`${ticketKey(target)}/${changesKey}`) === true &&
    [target.folder, ticketKey(target)].every((key) => expandedByKey.get(key) !== false);
  const changes = new ChangedFilesCache(() => workspace.tickets.filter(showsChanges), render, log);

  function render(): void {
    const { projects, tickets } = workspace;
    const rows = rowsByFolder(projects, (folder) =>
      tickets
        .filter((each) => each.folder === folder)
        .map((each) => ticketRow(each, (run) => folder.gateReports.of(each.ticket, run), changes.of(each))),
    );
    const notes = notesByFolder(projects, ({ problems }) => problems.map(failureText));
    tree.show(tickets.length > 0 ? rows : [], notes);
    const value = tickets.filter(({ ticket }) => appliesTo.answer(ticket)).length;
    tree.view.badge = { value, tooltip: `${plural(value, 'ticket needs', 'tickets need')} an answer` };
  }

  function toggle(key: string, isOpen: boolean): void {
    expandedByKey.set(key, isOpen);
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

/** An agent's edits appear in no journal, so an active ticket's worktree is polled. */
const pollMs = 3000;

/** Caches the changed files of each ticket whose "Changed files" row is expanded. git runs for no other ticket. */
class ChangedFilesCache {
  #cache = new Map<string, { revision: string; atMs: number; change: Result<Change> }>();
  #timer: NodeJS.Timeout | undefined;
  #isDisposed = false;
  readonly refresh = coalesce(
    () => this.#read(),
    (error) => this.log.bug(error),
  );

  constructor(
    private readonly expandedTickets: () => WorkspaceTicket[],
    private readonly onChange: () => void,
    private readonly log: Log,
  ) {}

  of({ target }: WorkspaceTicket): Result<Change> | undefined {
    return this.#cache.get(keyOf(target))?.change;
  }

  async #read(): Promise<void> {
    clearTimeout(this.#timer);
    const wanted = this.#isDisposed ? [] : this.expandedTickets();
    const keys = new Set(wanted.map(({ target }) => keyOf(target)));
    this.#cache = new Map([...this.#cache].filter(([key]) => keys.has(key)));
    for (const { folder, ticket, target } of wanted) {
      const { phase, worktree, outcome, gateRuns } = ticket;
      const revision = JSON.stringify([phase, worktree, outcome, gateRuns.at(-1)]);
      const cached = this.#cache.get(keyOf(target));
      const isFresh =
        cached?.revision === revision && (!isActive(ticket) || Date.now() - cached.atMs < pollMs / 2);
      if (isFresh || !folder.project) continue;
      const { readTicketChange } = await import('../../api/use-cases/changes.ts');
      const change = await readTicketChange(folder.project, ticket.id).catch(diskFailure);
      this.#cache.set(keyOf(target), { revision, atMs: Date.now(), change });
      if (!this.#isDisposed) this.onChange();
    }
    if (wanted.some(({ ticket }) => isActive(ticket)))
      this.#timer = setTimeout(() => void this.refresh(), pollMs);
  }

  dispose(): void {
    this.#isDisposed = true;
    clearTimeout(this.#timer);
  }
}
