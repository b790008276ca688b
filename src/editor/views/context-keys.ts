// Sets the context keys that the `when` clauses in package.json test, to show or hide commands and views.
import * as vscode from 'vscode';
import { conductorContextKeys } from '../conductor-wording.ts';
import { allActions, appliesTo } from '../ticket-actions.ts';
import type { Workspace } from '../workspace/workspace.ts';

const current = new Map<string, unknown>();

/** `key` is without `tflo.`. Only a change is sent to the window. */
export function setContextKey(key: string, value: unknown): void {
  if (current.get(key) !== value) void vscode.commands.executeCommand('setContext', `tflo.${key}`, value);
  current.set(key, value);
}

export function keepContextKeys(workspace: Workspace): vscode.Disposable {
  function update(): void {
    const { projects, isLoaded } = workspace;
    const tickets = workspace.tickets.map(({ ticket }) => ticket);
    for (const [key, value] of Object.entries(conductorContextKeys(projects))) setContextKey(key, value);
    setContextKey('isLoaded', isLoaded);
    setContextKey('isSetUp', projects.length > 0);
    setContextKey('hasTickets', tickets.length > 0);
    setContextKey(
      'hasLoopToResume',
      projects.some(({ hasLoopToResume }) => hasLoopToResume),
    );
    for (const action of allActions) setContextKey(`can.${action}`, tickets.some(appliesTo[action]));
  }

  update();
  return workspace.onDidChange(update);
}
