// The read-only documents that tflo provides: its reports, and files as they are at a commit.
import * as vscode from 'vscode';
import { failed } from '../../model/failure.ts';
import { redact } from '../../support/secrets.ts';
import { plain } from '../../support/text.ts';
import { failureText } from '../advice.ts';
import type { Workspace } from '../workspace/workspace.ts';

const scheme = 'tflo-report';
/** A language without links or a preview. package.json turns word wrap on for it. */
export const plainLanguage = 'tflo-report';

/** Shows read-only documents of plain text, for output that is too long for a notification. */
export class Reports implements vscode.TextDocumentContentProvider, vscode.Disposable {
  readonly #changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.#changes.event;
  readonly #texts = new Map<string, string>();
  readonly #disposables = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, this),
    this.#changes,
  );

  /** A report replaces the last one of its name. */
  async show(name: string, lines: string[], language = plainLanguage): Promise<void> {
    const uri = vscode.Uri.from({ scheme, path: `/tflo ${name}` });
    this.#texts.set(uri.path, `${redact(plain(lines.join('\n')))}\n`);
    this.#changes.fire(uri);
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, language));
  }

  provideTextDocumentContent({ path }: vscode.Uri): string {
    return this.#texts.get(path) ?? 'Run the command again to see this report.\n';
  }

  dispose(): void {
    this.#disposables.dispose();
  }
}

const commitScheme = 'tflo-commit';

/** Without a commit the document is empty, for the other side of an added or deleted file. */
export function commitUri(folder: string, commit: string | undefined, file: string): vscode.Uri {
  const query = `${commit ?? ''}@${folder}`;
  return vscode.Uri.from({ scheme: commitScheme, path: `/${file}`, query });
}

/** A URI holds its commit and folder, so the editor can reopen the document after a reload. */
export function provideCommitFiles(workspace: Workspace): vscode.Disposable {
  async function provideTextDocumentContent({ path, query }: vscode.Uri): Promise<string> {
    const [, commit, folder] = /^([0-9a-f]{40,64})@(.+)$/s.exec(query) ?? [];
    if (commit === undefined) return '';
    if (!workspace.isLoaded) await workspace.refresh();
    const project = workspace.projects.find((each) => each.path === folder)?.project;
    if (!project) return 'The project that this file is from is not open.\n';
    const { textAtCommit: textAt } = await import('../../api/use-cases/changes.ts');
    const text = await textAt(project, commit, path.slice(1));
    return failed(text) ? `${failureText(text)}\n` : (text ?? 'This is binary, over 5 MB, or a submodule.\n');
  }
  return vscode.workspace.registerTextDocumentContentProvider(commitScheme, { provideTextDocumentContent });
}
