// Shows the gate's findings in the Problems view: those of each active ticket's latest run, and those of Prove.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import type { FindingView } from '../../api/use-cases/findings.ts';
import { worktreeRootOf } from '../../api/views/ticket-status.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { linkedGitDir } from '../../support/worktree-pointer.ts';
import { sanitizeLine } from '../sanitize.ts';
import type { Workspace, WorkspaceTicket } from '../workspace/workspace.ts';

/** A finding whose `file` is absolute. */
export type Problem = FindingView & { file: string; source: string };

const maxMessageLength = 1000;
/** The editor cuts a range at the end of its line. */
const lastColumn = 10_000;

/** A finding that names no file, such as a failing test suite, is attached to the proof's file. */
export function toProblems(
  root: string,
  proofFile: string,
  source: string,
  findings: FindingView[],
): Problem[] {
  return findings.map(({ file, ...rest }) => ({
    ...rest,
    source,
    file: file === undefined ? proofFile : path.join(root, file),
  }));
}

export function showProblems(workspace: Workspace, proveFindings: ProveFindings): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('tflo');
  let shownJson = '[]';

  function render(): void {
    const fromProve = workspace.projects.flatMap((folder) => proveFindings.problemsIn(folder.path));
    const problems = [...workspace.tickets.flatMap(problemsOf), ...fromProve];
    if (JSON.stringify(problems) === shownJson) return;
    shownJson = JSON.stringify(problems);
    collection.clear();
    collection.set(problems.map((problem) => [vscode.Uri.file(problem.file), [diagnosticOf(problem)]]));
  }

  return vscode.Disposable.from(workspace.onDidChange(render), proveFindings.onDidChange(render), collection);
}

function problemsOf({ folder, ticket }: WorkspaceTicket): Problem[] {
  const { project, gateReports } = folder;
  const report = gateReports.of(ticket, ticket.gateRuns.at(-1));
  const root = project && worktreeRootOf(project, ticket);
  return root && report ? toProblems(root, report.proof, `tflo ${formatId(ticket.id)}`, report.findings) : [];
}

function diagnosticOf({ rule, blocking, message, line, source }: Problem): vscode.Diagnostic {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const lineIndex = Math.max(Math.trunc(Number(line)) || 1, 1) - 1;
  const range = new vscode.Range(lineIndex, 0, lineIndex, lastColumn);
  const text = sanitizeLine(message, maxMessageLength) || rule;
  const diagnostic = new vscode.Diagnostic(range, text, blocking ? Error : Warning);
  return Object.assign(diagnostic, { source, code: sanitizeLine(rule) });
}

interface StoredFinding {
  folder: string;
  problem: Problem;
  /** The files that the finding depends on, each with its size and modification time. */
  stamps: [file: string, stamp: string][];
}

const storageKey = 'proofs';
const pollMs = 2000;

/** Remembers what Prove last found in each folder. A finding is dropped when its file or the checkout's HEAD changes. */
export class ProveFindings implements vscode.Disposable {
  readonly #changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changes.event;
  #findings: StoredFinding[];
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly storage: vscode.Memento) {
    this.#findings = vscode.workspace.isTrusted ? storage.get<StoredFinding[]>(storageKey, []) : [];
    void this.#dropOutdated();
  }

  problemsIn(folder: string): Problem[] {
    return this.#findings.filter((each) => each.folder === folder).map(({ problem }) => problem);
  }

  /** `root` is the top of the checkout. */
  async keep(folder: string, root: string, problems: Problem[]): Promise<void> {
    const stamped = async (file: string): Promise<[string, string]> => [file, await stampOf(file)];
    const headStamps = await Promise.all((await headFiles(root)).map(stamped));
    const found = await Promise.all(
      problems.map(async (problem) => ({
        folder,
        problem,
        stamps: [...headStamps, await stamped(problem.file)],
      })),
    );
    this.#store([...this.#findings.filter((each) => each.folder !== folder), ...found]);
    await this.#dropOutdated();
  }

  async #dropOutdated(): Promise<void> {
    const checked = this.#findings;
    const files = new Set(checked.flatMap(({ stamps }) => stamps.map(([file]) => file)));
    const currentStamps = new Map(
      await Promise.all([...files].map(async (file) => [file, await stampOf(file)] as const)),
    );
    const outdated = checked.filter(({ stamps }) =>
      stamps.some(([file, stamp]) => currentStamps.get(file) !== stamp),
    );
    if (outdated.length > 0) this.#store(this.#findings.filter((each) => !outdated.includes(each)));
    clearTimeout(this.#timer);
    if (this.#findings.length > 0) this.#timer = setTimeout(() => void this.#dropOutdated(), pollMs);
  }

  #store(found: StoredFinding[]): void {
    this.#findings = found;
    void this.storage.update(storageKey, found);
    this.#changes.fire();
  }

  dispose(): void {
    this.#findings = [];
    clearTimeout(this.#timer);
    this.#changes.dispose();
  }
}

function stampOf(file: string): Promise<string> {
  return stat(file).then(
    ({ size, mtimeMs }) => `${size}/${mtimeMs}`,
    () => '',
  );
}

/** One of these files changes with each commit, switch or reset. */
async function headFiles(root: string): Promise<string[]> {
  const gitDir = (await linkedGitDir(root)) ?? path.join(root, '.git');
  return ['HEAD', 'logs/HEAD'].map((name) => path.join(gitDir, name));
}
