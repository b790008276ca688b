// Shows the gate's findings in the Problems view: those of each active ticket's latest run, and those of Prove.
import path from 'node:path';
import * as vscode from 'vscode';
import type { FindingView } from '../../api/use-cases/findings.ts';
import { worktreeTop } from '../../api/worktree-top.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { sanitizeLine } from '../sanitize.ts';
import type { Proofs } from '../workspace/proofs.ts';
import type { Workspace, WorkspaceTicket } from '../workspace/workspace.ts';

/** A finding whose `file` is absolute. */
export type Problem = FindingView & { file: string; source: string };

const maxMessageLength = 1000;
/** The editor cuts a range at the end of its line. */
const lastColumn = 10_000;

/** A finding that names no file, such as a failing test suite, is attached to the proof's file. */
export function problemsAt(root: string, proof: string, source: string, findings: FindingView[]): Problem[] {
  return findings.map(({ file, ...rest }) => ({
    ...rest,
    source,
    file: file === undefined ? proof : path.join(root, file),
  }));
}

export function showProblems(workspace: Workspace, proofs: Proofs): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('tflo');
  let shown = '[]';

  function render(): void {
    const proven = workspace.projects.flatMap((folder) => proofs.problemsIn(folder.path));
    const problems = [...workspace.tickets.flatMap(problemsOf), ...proven];
    if (JSON.stringify(problems) === shown) return;
    shown = JSON.stringify(problems);
    collection.clear();
    collection.set(problems.map((problem) => [vscode.Uri.file(problem.file), [diagnosticOf(problem)]]));
  }

  return vscode.Disposable.from(workspace.onDidChange(render), proofs.onDidChange(render), collection);
}

function problemsOf({ folder, ticket }: WorkspaceTicket): Problem[] {
  const { project, gateReports } = folder;
  const report = gateReports.of(ticket, ticket.gateRuns.at(-1));
  const root = project && worktreeTop(project, ticket);
  return root && report ? problemsAt(root, report.proof, `tflo ${tagOf(ticket.id)}`, report.findings) : [];
}

function diagnosticOf({ rule, blocking, message, line, source }: Problem): vscode.Diagnostic {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const at = Math.max(Math.trunc(Number(line)) || 1, 1) - 1;
  const range = new vscode.Range(at, 0, at, lastColumn);
  const diagnostic = new vscode.Diagnostic(
    range,
    sanitizeLine(message, maxMessageLength) || rule,
    blocking ? Error : Warning,
  );
  return Object.assign(diagnostic, { source, code: sanitizeLine(rule) });
}
