// Caches each project's board. The tracker is called only while the Board view is visible.
import * as vscode from 'vscode';
import { failed, isTransient, type Result } from '../../model/failure.ts';
import type { BoardView } from '../../model/views.ts';
import { diskFailure } from '../../support/files.ts';
import type { Hosts } from '../hosts.ts';
import type { Log } from '../log.ts';
import { coalesce } from './coalesce.ts';
import type { Folder } from './folder.ts';
import { keyOf, type Target, type Workspace } from './workspace.ts';

/** A tracker does not announce changes, so a board this old is read again when the user returns to it. */
const maxAgeMs = 60_000;
/** How long to wait before reading again after a network failure. */
const retryMs = 30_000;

interface CachedBoard {
  board?: Result<BoardView>;
  /** The `boardFingerprint` and the time when the board was last requested. */
  requested?: { fingerprint: string; atMs: number };
  read: () => Promise<void>;
  retry?: NodeJS.Timeout;
}

export class Boards implements vscode.Disposable {
  readonly #changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changes.event;
  readonly #cached = new WeakMap<Folder, CachedBoard>();
  readonly #listeners: vscode.Disposable;
  readonly #pagesShown = new Map<string, number>();
  #isViewVisible = false;
  /** The tickets that are selected in the Board view. */
  selection: Partial<Target>[] = [];

  constructor(
    private readonly workspace: Workspace,
    private readonly hosts: Hosts,
    private readonly log: Log,
  ) {
    this.#listeners = vscode.Disposable.from(
      workspace.onDidChange(() => void this.#readChanged(Infinity)),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.#readChanged(maxAgeMs)),
      vscode.workspace.onDidChangeConfiguration(
        (change) => change.affectsConfiguration('tflo') && this.refresh(),
      ),
    );
  }

  of(folder: Folder): Result<BoardView> | undefined {
    return folder.settingsProblem ?? this.#cached.get(folder)?.board;
  }

  pagesShown(folder: string, list: string): number {
    return this.#pagesShown.get(keyOf({ folder, id: list })) ?? 1;
  }

  showMore(folder: string, list: string): void {
    this.#pagesShown.set(keyOf({ folder, id: list }), this.pagesShown(folder, list) + 1);
    this.#changes.fire();
  }

  setViewVisible(isViewVisible: boolean): void {
    this.#isViewVisible = isViewVisible;
    void this.#readChanged(maxAgeMs);
  }

  /** Reads every board again: now if it is shown, or else when it next is. */
  async refresh(): Promise<void> {
    for (const folder of this.workspace.projects) this.#cacheFor(folder).requested = undefined;
    await this.#readChanged(Infinity);
  }

  async #readChanged(maxCacheAgeMs: number): Promise<void> {
    if (!this.#isViewVisible) return;
    const reads = this.workspace.projects.map(async (folder) => {
      const cached = this.#cacheFor(folder);
      const fingerprint = boardFingerprint(folder);
      if (cached.requested?.fingerprint === fingerprint && Date.now() - cached.requested.atMs < maxCacheAgeMs)
        return;
      cached.requested = { fingerprint, atMs: Date.now() };
      await cached.read();
    });
    await Promise.all(reads);
  }

  #cacheFor(folder: Folder): CachedBoard {
    const cached: CachedBoard = this.#cached.get(folder) ?? {
      read: coalesce(
        () => this.#read(folder, cached),
        (error) => this.log.bug(error),
      ),
    };
    this.#cached.set(folder, cached);
    return cached;
  }

  async #read(folder: Folder, cached: CachedBoard): Promise<void> {
    const { freshBoard, savedBoard } = await import('../../api/use-cases/board.ts');
    if (!cached.board && folder.project) {
      cached.board = await savedBoard(folder.project).catch(diskFailure);
      this.#changes.fire();
    }
    const project = await this.hosts.openProject(folder.path);
    cached.board = failed(project) ? project : await freshBoard(project).catch(diskFailure);
    this.#changes.fire();
    const problem = failed(cached.board) ? cached.board : cached.board.problem;
    clearTimeout(cached.retry);
    if (!problem || !isTransient(problem)) return;
    cached.retry = setTimeout(() => {
      cached.requested = undefined;
      void this.#readChanged(Infinity);
    }, retryMs).unref();
  }

  dispose(): void {
    this.#isViewVisible = false;
    this.#listeners.dispose();
    this.#changes.dispose();
  }
}

/**
 * Changes whenever the board may have changed. A ticket moves on the board shortly after its phase changes, so the
 * worktree and the `next` advice, which change later, are included.
 */
function boardFingerprint({ project, boardEditCount, tickets }: Folder): string {
  const ticketStates = tickets.map(({ id, phase, worktree, next }) =>
    JSON.stringify([id, phase, worktree, next]),
  );
  return JSON.stringify([project?.settings, boardEditCount, ticketStates.sort()]);
}
