import * as vscode from 'vscode';
import { redact } from '../../support/secrets.ts';
import { plain } from '../../support/text.ts';

const scheme = 'tflo-report';
/** A language without links or a preview. package.json turns word wrap on for it. */
export const plainLanguage = 'tflo-report';

/** Shows read-only documents of plain text, for output that is too long for a notification. */
export class Reports implements vscode.TextDocumentContentProvider, vscode.Disposable {
  readonly #changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.#changes.event;
  readonly #texts = new Map<string, string>();
  readonly #parts = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, this),
    this.#changes,
  );

  /** A report replaces the last one of its name. */
  async show(name: string, lines: string[]): Promise<void> {
    const uri = vscode.Uri.from({ scheme, path: `/tflo ${name}` });
    this.#texts.set(uri.path, `${redact(plain(lines.join('\n')))}\n`);
    this.#changes.fire(uri);
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.window.showTextDocument(
      await vscode.languages.setTextDocumentLanguage(document, plainLanguage),
    );
  }

  provideTextDocumentContent({ path }: vscode.Uri): string {
    return this.#texts.get(path) ?? 'Run the command again to see this report.\n';
  }

  dispose(): void {
    this.#parts.dispose();
  }
}
