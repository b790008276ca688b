// Holds the open folders and their tickets. Every view reads from it.
import * as vscode from 'vscode';
import type { TicketView } from '../../model/views.ts';
import type { Hosts } from '../hosts.ts';
import type { Log } from '../log.ts';
import { Folder } from './folder.ts';
/** Identifies a ticket. The folder is needed because two folders of a workspace may each have a ticket 1. */
export interface Target {
  folder: string;
  id: string;
}

/** Stands for a folder's conductor in a set of tickets. No ticket has an empty id. */
export function conductorTarget(folder: string): Target {
  return { folder, id: '' };
}

export function keyOf({ folder, id }: Target): string {
  return `${id}@${folder}`;
}

/** Reads a command's argument, which may be a ticket's id, a whole or partial target, or a tree row. */
export function targetOf(argument: unknown): Partial<Target> {
  if (typeof argument === 'string' || typeof argument === 'number') return { id: String(argument) };
  if (typeof argument !== 'object' || argument === null) return {};
  if ('target' in argument) return targetOf(argument.target);
  return {
    folder: 'folder' in argument && typeof argument.folder === 'string' ? argument.folder : undefined,
    id: 'id' in argument && typeof argument.id === 'string' ? argument.id : undefined,
  };
}

export interface WorkspaceTicket {
  folder: Folder;
  ticket: TicketView;
  target: Target;
}

export class Workspace implements vscode.Disposable {
  readonly #changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changes.event;
  readonly #folders = new Map<string, Folder>();
  readonly #listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeWorkspaceFolders(() => this.#scan()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.#scan()),
  );

  constructor(
    private readonly hosts: Hosts,
    private readonly log: Log,
  ) {
    this.#scan();
  }

  /** Two folders of one project, such as its checkout and a ticket's worktree, count once. */
  get folders(): Folder[] {
    const all = [...this.#folders.values()];
    return all.filter(({ path }, index) => all.findIndex((other) => other.path === path) === index);
  }

  /** The folders that use tflo. */
  get projects(): Folder[] {
    return this.folders.filter(({ usesTflo }) => usesTflo);
  }

  get isLoaded(): boolean {
    return this.folders.every(({ isLoaded }) => isLoaded);
  }

  get tickets(): WorkspaceTicket[] {
    return this.projects.flatMap((folder) =>
      folder.tickets.map((ticket) => ({ folder, ticket, target: { folder: folder.path, id: ticket.id } })),
    );
  }

  find({ folder, id }: Target): WorkspaceTicket | undefined {
    return this.tickets.find(({ target }) => target.folder === folder && target.id === id);
  }

  async refresh(): Promise<void> {
    await Promise.all([...this.#folders.values()].map((folder) => folder.refresh()));
  }

  /** An untrusted workspace gets no folders, so none of its files is even read. */
  #scan(): void {
    const opened = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
    const before = new Map(this.#folders);
    this.#folders.clear();
    for (const each of opened.filter(({ uri }) => uri.scheme === 'file')) {
      const key = each.uri.toString();
      const folder = before.get(key) ?? new Folder(each, this.hosts, this.log, () => this.#changes.fire());
      before.delete(key);
      this.#folders.set(key, folder);
    }
    for (const closed of before.values()) closed.dispose();
    this.#changes.fire();
    void this.refresh();
  }

  dispose(): void {
    for (const each of [this.#listeners, this.#changes, ...this.#folders.values()]) each.dispose();
  }
}
