// Every notification and dialog goes through here, so that none can carry a link.
import * as vscode from 'vscode';
import type { Failure } from '../model/failure.ts';
import { inertLine, inertLines } from './inert.ts';
import { failureText, suggestionsIn } from './palette.ts';

/** A button's title, and what it does. */
export type Buttons = Record<string, () => unknown>;

/** The editor cuts a notification at 1,000 characters. */
const maxLength = 950;
const maxCauseLength = 550;
const mentionMs = 15_000;

export function runCommand(name: string, ...args: unknown[]): Thenable<unknown> {
  return vscode.commands.executeCommand(`tflo.${name}`, ...args);
}

/** Returns at once: a notification may never be answered. */
export function emit(level: 'Information' | 'Warning' | 'Error', text: string, buttons: Buttons = {}): void {
  const show: (text: string, ...titles: string[]) => Thenable<string | undefined> =
    vscode.window[`show${level}Message`];
  const actions = new Map(Object.entries(buttons).map(([title, act]) => [inertLine(title, 40), act]));
  void show(inertLine(text, maxLength), ...actions.keys()).then((title) => actions.get(title ?? '')?.());
}

/** For how a command ended, where that is not worth a notification. */
export function mention(text: string): void {
  vscode.window.setStatusBarMessage(inertLine(text, 100), mentionMs);
}

/** Shows a failure, with a button for each command that its fix suggests. Those commands run in `folder`. */
export function tellFailure(failure: Failure, buttons: Buttons = {}, folder?: string): void {
  const all = { ...buttons };
  for (const { title, command, id, options } of suggestionsIn(failure.fix))
    all[title] ??= () => runCommand(command, { folder, id }, options);
  if (failure.cause.length > maxCauseLength) all.Output = () => runCommand('showOutput');
  // A long cause is shortened, so that it cannot push the fix out of sight.
  emit('Error', failureText({ ...failure, cause: inertLine(failure.cause, maxCauseLength) }), all);
}

/** A dialog. Gives undefined for Cancel. */
export async function chooseButton(
  question: string,
  details: string[],
  buttons: string[],
): Promise<string | undefined> {
  const options = { modal: true, detail: inertLines(details) };
  return vscode.window.showWarningMessage(inertLine(question), options, ...buttons);
}

export async function confirm(question: string, details: string[], yes: string): Promise<boolean> {
  return (await chooseButton(question, details, [yes])) === yes;
}
