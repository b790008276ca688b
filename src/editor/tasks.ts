// Runs the commands that take time. Each shows its progress, and cancelling one pauses its ticket.
import * as vscode from 'vscode';
import { failed, type Result } from '../model/failure.ts';
import type { Host } from '../model/host.ts';
import { isNoteworthy, type Progress } from '../model/progress.ts';
import type { Project } from '../model/project.ts';
import { formatId } from '../support/ticket-wording.ts';
import { inEditorWords } from './advice.ts';
import { loadProject, type Hosts } from './hosts.ts';
import type { Log } from './log.ts';
import { sanitizeLine } from './sanitize.ts';
import type { Folder } from './workspace/folder.ts';
import { conductorTarget, keyOf, type Target } from './workspace/workspace.ts';

type ReportProgress = (text: string) => void;

export class Tasks {
  readonly #running = new Map<AbortController, Promise<unknown>>();
  #isClosing = false;

  constructor(
    private readonly hosts: Hosts,
    private readonly runningTickets: RunningTickets,
    private readonly log: Log,
  ) {}

  async run<T>(title: string, work: (host: Host, report: ReportProgress) => Promise<T>): Promise<T> {
    const options = { location: vscode.ProgressLocation.Notification, title: 'tflo', cancellable: true };
    return vscode.window.withProgress(options, (bar, cancellation) => {
      const controller = new AbortController();
      cancellation.onCancellationRequested(() => controller.abort());
      const report: ReportProgress = (text) => bar.report({ message: sanitizeLine(text, 110) });
      report(title);
      return this.#start(controller, report, (host) => work(host, report));
    });
  }

  /** Like `run`, in a project that is opened with its current settings. The views refresh at each journal entry. */
  runIn<T>(
    folder: Folder,
    title: string,
    work: (project: Project, report: ReportProgress) => Promise<Result<T>>,
  ): Promise<Result<T>> {
    return this.run(title, (host, report) =>
      this.#inProject(folder, host, (project) => work(project, report)),
    );
  }

  /**
   * Like `runIn` without the notification, for a caller that shows progress and offers a way to stop by itself.
   * With `isConductor`, a reload offers to restart the conductor instead of resuming each of its tickets.
   */
  runQuietlyIn<T>(
    folder: Folder,
    controller: AbortController,
    work: (project: Project) => Promise<Result<T>>,
    { isConductor = false } = {},
  ): Promise<Result<T>> {
    return this.#start(
      controller,
      () => undefined,
      (host) => this.#inProject(folder, host, work, isConductor),
    );
  }

  #start<T>(
    controller: AbortController,
    report: ReportProgress,
    work: (host: Host) => Promise<T>,
  ): Promise<T> {
    const onProgress = (progress: Progress) => {
      this.log.progress(progress);
      const line = progressLine(progress);
      if (line !== undefined && !this.#isClosing) report(line);
    };
    const done = this.hosts
      .withTokens({ onProgress, signal: controller.signal })
      .then(work)
      .finally(() => this.#running.delete(controller));
    this.#running.set(controller, done);
    return done;
  }

  async #inProject<T>(
    folder: Folder,
    host: Host,
    work: (project: Project) => Promise<Result<T>>,
    isConductor = false,
  ): Promise<Result<T>> {
    const ids = new Set<string>();
    const remember = ({ id }: { id: string }) => {
      ids.add(id);
      this.runningTickets.begin({ folder: folder.path, id });
    };
    if (isConductor) remember(conductorTarget(folder.path));
    const onProgress = (progress: Progress) => {
      host.onProgress(progress);
      if (progress.kind !== 'entry' || this.#isClosing) return;
      if (!isConductor) remember(progress);
      void folder.refresh();
    };
    try {
      const env = await this.hosts.withWebhooks(host.env, folder.path);
      const project = await loadProject(folder.path, { ...host, env, onProgress });
      if (failed(project)) return project;
      // The window may show a ticket's worktree, where HEAD is a different commit.
      return await work({ ...project, startedIn: folder.project?.startedIn ?? project.startedIn });
    } finally {
      if (!this.#isClosing) {
        for (const id of ids) this.runningTickets.end({ folder: folder.path, id });
        await folder.refresh();
      }
    }
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    for (const controller of this.#running.keys()) controller.abort();
    await Promise.allSettled(this.#running.values());
  }
}

function progressLine(progress: Progress): string | undefined {
  if (progress.kind === 'notice') return inEditorWords(progress.text);
  if (progress.kind === 'loop' || (progress.kind === 'entry' && !isNoteworthy(progress.entry)))
    return undefined;
  const text = progress.kind === 'entry' ? inEditorWords(progress.entry.message) : progress.text;
  return progress.id ? `${formatId(progress.id)} ${text}` : text;
}

/** The key in the workspace's storage for the tickets that this window is running. */
const storageKey = 'driven';
const maxRemembered = 50;

/**
 * Remembers which tickets this window is running, to offer Resume after a reload. A closing window pauses them,
 * which the journal records like a user's pause, and can store nothing by then. So each is stored when it starts.
 */
export class RunningTickets {
  readonly #running = new Set<string>();
  readonly #beforeReload: Set<string>;

  constructor(private readonly storage: vscode.Memento) {
    this.#beforeReload = new Set(storage.get<string[]>(storageKey, []));
  }

  begin(target: Target): void {
    if (this.#running.has(keyOf(target))) return;
    this.#running.add(keyOf(target));
    this.#beforeReload.delete(keyOf(target));
    this.#store();
  }

  end(target: Target): void {
    this.#running.delete(keyOf(target));
    this.#store();
  }

  /** Whether the window closed while it ran this ticket. It returns true only once. */
  takeIfRunningAtClose(target: Target): boolean {
    const wasRunning = this.#beforeReload.delete(keyOf(target));
    if (wasRunning) this.#store();
    return wasRunning;
  }

  #store(): void {
    void this.storage.update(storageKey, [...this.#beforeReload, ...this.#running].slice(-maxRemembered));
  }
}
