// Each project's board. A tracker is asked only while someone is looking.
import * as vscode from 'vscode';
import { failed, isTransient, type Result } from '../../model/failure.ts';
import type { BoardView } from '../../model/views.ts';
import { diskFailure } from '../../support/files.ts';
import { loadProject, type Hosts } from '../hosts.ts';
import type { Log } from '../log.ts';
import { coalesce } from './coalesce.ts';
import type { Folder } from './folder.ts';
import { keyOf, type Target } from './target.ts';
import type { Workspace } from './workspace.ts';

/** A tracker does not announce changes, so a board this old is read again when a person comes back to it. */
const maxAgeMs = 60_000;
/** Nor does anything tell that the network is back. */
const retryMs = 30_000;

interface Kept {
  board?: Result<BoardView>;
  /** What the folder was like, and the time, when the board was last asked for. */
  asked?: { revision: string; atMs: number };
  read: () => Promise<void>;
  retry?: NodeJS.Timeout;
}

export class Boards implements vscode.Disposable {
  readonly #changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changes.event;
  readonly #kept = new WeakMap<Folder, Kept>();
  readonly #listeners: vscode.Disposable;
  readonly #pages = new Map<string, number>();
  #isWatched = false;
  /** The cards that are selected in the view. */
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
    return folder.settingsProblem ?? this.#kept.get(folder)?.board;
  }

  pagesOf(folder: string, list: string): number {
    return this.#pages.get(keyOf({ folder, id: list })) ?? 1;
  }

  showMore(folder: string, list: string): void {
    this.#pages.set(keyOf({ folder, id: list }), this.pagesOf(folder, list) + 1);
    this.#changes.fire();
  }

  setWatched(isWatched: boolean): void {
    this.#isWatched = isWatched;
    void this.#readChanged(maxAgeMs);
  }

  /** Reads every board again: now if it is shown, or else when it next is. */
  async refresh(): Promise<void> {
    for (const folder of this.workspace.projects) this.#keptFor(folder).asked = undefined;
    await this.#readChanged(Infinity);
  }

  async #readChanged(tooOldMs: number): Promise<void> {
    if (!this.#isWatched) return;
    const reads = this.workspace.projects.map(async (folder) => {
      const kept = this.#keptFor(folder);
      const revision = revisionOf(folder);
      if (kept.asked?.revision === revision && Date.now() - kept.asked.atMs < tooOldMs) return;
      kept.asked = { revision, atMs: Date.now() };
      await kept.read();
    });
    await Promise.all(reads);
  }

  #keptFor(folder: Folder): Kept {
    const kept: Kept = this.#kept.get(folder) ?? {
      read: coalesce(
        () => this.#read(folder, kept),
        (error) => this.log.bug(error),
      ),
    };
    this.#kept.set(folder, kept);
    return kept;
  }

  async #read(folder: Folder, kept: Kept): Promise<void> {
    const { freshBoard, savedBoard } = await import('../../api/use-cases/board.ts');
    if (!kept.board && folder.project) {
      kept.board = await savedBoard(folder.project).catch(diskFailure);
      this.#changes.fire();
    }
    const project = await loadProject(folder.path, await this.hosts.worker());
    kept.board = failed(project) ? project : await freshBoard(project).catch(diskFailure);
    this.#changes.fire();
    const problem = failed(kept.board) ? kept.board : kept.board.problem;
    clearTimeout(kept.retry);
    if (!problem || !isTransient(problem)) return;
    kept.retry = setTimeout(() => {
      kept.asked = undefined;
      void this.#readChanged(Infinity);
    }, retryMs).unref();
  }

  dispose(): void {
    this.#isWatched = false;
    this.#listeners.dispose();
    this.#changes.dispose();
  }
}

/** A card moves a little after its phase changes: by the time there is a worktree, or the advice changes. */
function revisionOf({ project, boardEdits, tickets }: Folder): string {
  const moves = tickets.map(({ id, phase, worktree, next }) => JSON.stringify([id, phase, worktree, next]));
  return JSON.stringify([project?.settings, boardEdits, moves.sort()]);
}
