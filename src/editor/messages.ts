// Shows notifications and dialogs. They all go through this file, so that none can contain a working link.
import * as vscode from 'vscode';
import type { Failure } from '../model/failure.ts';
import { failureText, suggestionsIn } from './advice.ts';
import { sanitizeLine, sanitizeLines } from './sanitize.ts';

/** Maps each button's title to what it does. */
export type Buttons = Record<string, () => unknown>;

/** The editor cuts a notification at 1,000 characters. */
const maxLength = 950;
const maxCauseLength = 550;
const statusBarMs = 15_000;

export function runCommand(name: string, ...args: unknown[]): Thenable<unknown> {
  return vscode.commands.executeCommand(`tflo.${name}`, ...args);
}

/** Shows a notification. It returns at once, because the user may never respond. */
export function showMessage(
  level: 'Information' | 'Warning' | 'Error',
  text: string,
  buttons: Buttons = {},
): void {
  const show: (text: string, ...titles: string[]) => Thenable<string | undefined> =
    vscode.window[`show${level}Message`];
  const actions = new Map(
    Object.entries(buttons).map(([title, action]) => [sanitizeLine(title, 40), action]),
  );
  void show(sanitizeLine(text, maxLength), ...actions.keys()).then((title) => actions.get(title ?? '')?.());
}

/** Shows a short message in the status bar, for a result that does not deserve a notification. */
export function showInStatusBar(text: string): void {
  vscode.window.setStatusBarMessage(sanitizeLine(text, 100), statusBarMs);
}

/** Shows a failure, with a button for each command that its fix suggests. Those commands run in `folder`. */
export function showFailure(failure: Failure, buttons: Buttons = {}, folder?: string): void {
  const all = { ...buttons };
  for (const { title, command, id, options } of suggestionsIn(failure.fix))
    all[title] ??= () => runCommand(command, { folder, id }, options);
  if (failure.cause.length > maxCauseLength) all.Output = () => runCommand('showOutput');
  // A long cause is shortened, so that it cannot push the fix out of sight.
  showMessage('Error', failureText({ ...failure, cause: sanitizeLine(failure.cause, maxCauseLength) }), all);
}

/** Shows a modal dialog, and returns the chosen button or undefined for Cancel. */
export async function chooseButton(
  question: string,
  details: string[],
  buttons: string[],
): Promise<string | undefined> {
  const options = { modal: true, detail: sanitizeLines(details) };
  return vscode.window.showWarningMessage(sanitizeLine(question), options, ...buttons);
}

export async function confirm(question: string, details: string[], yes: string): Promise<boolean> {
  return (await chooseButton(question, details, [yes])) === yes;
}
