// Opens web pages and files safely. Tickets and agents write these, so a file never opens in another program, and a
// `command:` link in it can never be followed.
import { fileURLToPath } from 'node:url';
import * as vscode from 'vscode';
import { failure, type Result } from '../model/failure.ts';
import { exists } from '../support/files.ts';
import { safeAddress } from './sanitize.ts';
import { plainLanguage } from './views/reports.ts';

/** Opens a web page in the browser, or a local file as text in the editor. */
export async function openAddress(address: string): Promise<Result> {
  const url = safeAddress(address);
  if (!url)
    return failure('refused', `"${address}" is not opened.`, 'tflo opens only web pages and local files.');
  if (url.protocol !== 'file:') {
    await vscode.env.openExternal(vscode.Uri.parse(url.href, true));
    return undefined;
  }
  const file = fileURLToPath(url);
  if (!(await exists(file))) return failure('missing', `${file} is not there.`, 'It was moved or deleted.');
  const document = await loadWithoutCommandLinks(vscode.Uri.file(file));
  if (!document) return failure('refused', `${file} is not text.`, 'Open it from the Explorer.');
  await vscode.window.showTextDocument(document);
  return undefined;
}

/** Opens a file that an agent wrote as plain text. Even Markdown's source view would follow its `command:` links. */
export async function openAsText(file: string): Promise<Result> {
  if (!(await exists(file))) return failure('missing', `${file} is not there.`, 'It was moved or deleted.');
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(file));
  await vscode.window.showTextDocument(
    await vscode.languages.setTextDocumentLanguage(document, plainLanguage),
    columnBesidePanel(),
  );
  return undefined;
}

/** Loads a document, as plain text if it may hold a `command:` link. Returns undefined if it is not text. */
export async function loadWithoutCommandLinks(
  uri: vscode.Uri,
  { isAlwaysPlain = false } = {},
): Promise<vscode.TextDocument | undefined> {
  const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
  if (!document) return undefined;
  const mayLink = isAlwaysPlain || /\bcommand:[\w%]/i.test(document.getText());
  return mayLink ? vscode.languages.setTextDocumentLanguage(document, plainLanguage) : document;
}

/** When the panel has the focus, a file opens beside it, because the user will go back to the panel next. */
export function columnBesidePanel(): vscode.ViewColumn {
  const isInPanel = vscode.window.tabGroups.activeTabGroup.activeTab?.input instanceof vscode.TabInputWebview;
  return isInPanel ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
}
