// Holds one workspace folder's project and tickets, and keeps them up to date by watching and polling its files.
import * as vscode from 'vscode';
import type { GateReport } from '../../api/use-cases/findings.ts';
import type { Status } from '../../api/use-cases/status.ts';
import { readChangeStamp, usesTflo, watchedFiles } from '../../api/use-cases/watch-files.ts';
import { failed, type Failure, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { TicketView } from '../../model/views.ts';
import { diskFailure } from '../../support/files.ts';
import { loadProject, type Hosts } from '../hosts.ts';
import type { Log } from '../log.ts';
import { appliesTo } from '../ticket-actions.ts';
import { coalesce } from './coalesce.ts';
import { Conductor } from './conductor.ts';

type GateRun = TicketView['gateRuns'][number];

const reportKey = ({ id }: TicketView, { run, commit }: GateRun) => `${id}/${run}/${commit}`;

/** Caches the report of each gate run. A report never changes, so it is read once. */
class GateReports {
  #reports = new Map<string, GateReport>();

  of(ticket: TicketView, run: GateRun | undefined): GateReport | undefined {
    return run && this.#reports.get(reportKey(ticket, run));
  }

  async read(tickets: TicketView[]): Promise<void> {
    const reports = new Map<string, GateReport>();
    for (const ticket of tickets) {
      for (const run of ticket.gateRuns) {
        const report = this.of(ticket, run) ?? (await readReport(ticket, run));
        if (report) reports.set(reportKey(ticket, run), report);
      }
    }
    this.#reports = reports;
  }
}

/** An unreadable proof is ignored, because the journal still has the text of its findings. */
async function readReport({ folder }: TicketView, run: GateRun): Promise<GateReport | undefined> {
  const { gateReport } = await import('../../api/use-cases/findings.ts');
  return gateReport(folder, run).catch(() => undefined);
}

const debounceMs = 100;
const pollMs = { running: 2000, idle: 5000 };

export class Folder implements vscode.Disposable {
  isLoaded = false;
  usesTflo = false;
  /** The project as last opened with valid settings, so that a typo in tflo.json hides no ticket. It has no tokens. */
  project: Project | undefined;
  settingsProblem: Failure | undefined;
  /** The active tickets, followed by the recent ones. */
  tickets: TicketView[] = [];
  problems: Failure[] = [];
  /** Whether there is an interrupted loop that Resume would continue. */
  hasLoopToResume = false;
  /** Counts the changes to the local board's files. */
  boardEditCount = 0;
  readonly conductor = new Conductor();
  readonly gateReports = new GateReports();
  readonly refresh = coalesce(
    () => this.#read(),
    (error) => this.log.bug(error),
  );

  #watched: { key: string; watchers: vscode.Disposable } | undefined;
  #changeStamp = '';
  #timer: NodeJS.Timeout | undefined;
  #isDisposed = false;

  constructor(
    private readonly opened: vscode.WorkspaceFolder,
    private readonly hosts: Hosts,
    private readonly log: Log,
    private readonly onChange: () => void,
  ) {}

  get name(): string {
    return this.opened.name;
  }

  /** The project's folder. It differs from the opened folder when that is a subfolder or a worktree. */
  get path(): string {
    return this.project?.folder ?? this.opened.uri.fsPath;
  }

  async #read(): Promise<void> {
    const project = await loadProject(this.opened.uri.fsPath, this.hosts.withoutTokens());
    this.settingsProblem = failed(project) ? project : undefined;
    if (!failed(project)) this.project = project;
    this.usesTflo = failed(project) || (await usesTflo(project));
    const status = this.project && this.usesTflo ? await this.#readTickets(this.project) : undefined;
    const tickets = failed(status) ? [] : (status?.tickets ?? []);
    await this.gateReports.read(tickets);
    this.tickets = tickets;
    this.hasLoopToResume = !failed(status) && status?.loops.some(({ isRunning }) => !isRunning) === true;
    this.problems = failed(status) ? [status] : (status?.problems ?? []);
    this.isLoaded = true;
    if (this.#isDisposed) return;
    this.#watch();
    this.#pollLater();
    this.onChange();
  }

  async #readTickets(project: Project): Promise<Result<Status>> {
    const { overview } = await import('../../api/use-cases/status.ts');
    try {
      this.#changeStamp = await readChangeStamp(project);
      await this.conductor.read(project);
      const status = await overview(project);
      // A ticket that stops between the reads of its journal and its lock wrongly looks interrupted, so read again.
      const looksInterrupted = status.tickets.some(({ condition }) => condition === 'interrupted');
      return looksInterrupted ? await overview(project) : status;
    } catch (error) {
      return diskFailure(error);
    }
  }

  #watch(): void {
    // A watcher does not follow the links that the `memory.dir` setting names, so it gets the real data folder.
    const dataDir = this.project && (this.project.layout.dataFolder?.data ?? this.project.layout.dir);
    const key = JSON.stringify([this.path, dataDir]);
    if (key === this.#watched?.key) return;
    this.#watched?.watchers.dispose();
    const refresh = () => void this.refresh();
    const watchers = [
      watch(this.path, 'tflo.json', refresh),
      watch(this.path, '{tickets,tickets/*}', () => {
        this.boardEditCount++;
        refresh();
      }),
      ...(dataDir ? [watch(dataDir, watchedFiles, refresh)] : []),
    ];
    this.#watched = { key, watchers: vscode.Disposable.from(...watchers) };
  }

  #pollLater(): void {
    clearTimeout(this.#timer);
    const { project } = this;
    if (!project || !this.usesTflo || this.#isDisposed) return;
    const poll = async () => {
      const changeStamp = await readChangeStamp(project).catch(() => this.#changeStamp);
      if (changeStamp !== this.#changeStamp) await this.refresh();
      this.#pollLater();
    };
    const isRunning = this.tickets.some(appliesTo.pause);
    this.#timer = setTimeout(() => void poll(), isRunning ? pollMs.running : pollMs.idle);
  }

  dispose(): void {
    this.#isDisposed = true;
    this.conductor.own?.controller.abort();
    clearTimeout(this.#timer);
    this.#watched?.watchers.dispose();
  }
}

/** Watches files, and calls back once for a burst of changes. */
function watch(folder: string, glob: string, onChange: () => void): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(
    new vscode.RelativePattern(vscode.Uri.file(folder), glob),
  );
  let timer: NodeJS.Timeout | undefined;
  const changed = () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      onChange();
    }, debounceMs);
  };
  for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) event(changed);
  return new vscode.Disposable(() => {
    clearTimeout(timer);
    watcher.dispose();
  });
}
