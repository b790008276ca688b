// Sets the context keys that the `when` clauses in package.json test, to show or hide commands and views.
import * as vscode from 'vscode';
import { findMissingPrerequisite, type Prerequisite } from '../../api/queries.ts';
import { failed, isTransient } from '../../model/failure.ts';
import { conductorContextKeys } from '../conductor-wording.ts';
import type { Log } from '../log.ts';
import { allActions, appliesTo } from '../ticket-actions.ts';
import type { Boards } from '../workspace/boards.ts';
import { coalesce } from '../workspace/coalesce.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Workspace } from '../workspace/workspace.ts';

const sentValues = new Map<string, unknown>();

/** `key` is without `tflo.`. Only a change is sent to the window. */
export function setContextKey(key: string, value: unknown): void {
  if (sentValues.get(key) !== value) void vscode.commands.executeCommand('setContext', `tflo.${key}`, value);
  sentValues.set(key, value);
}

export function keepContextKeys(workspace: Workspace): vscode.Disposable {
  function update(): void {
    const { projects, isLoaded } = workspace;
    const tickets = workspace.tickets.map(({ ticket }) => ticket);
    const keys = {
      ...conductorContextKeys(projects),
      isLoaded,
      isSetUp: projects.length > 0,
      hasTickets: tickets.length > 0,
      hasLoopToResume: projects.some(({ hasLoopToResume }) => hasLoopToResume),
    };
    for (const [key, value] of Object.entries(keys)) setContextKey(key, value);
    for (const action of allActions) setContextKey(`can.${action}`, tickets.some(appliesTo[action]));
  }

  update();
  return workspace.onDidChange(update);
}

type Missing = Prerequisite | 'settings' | 'board';

/** Installing a program or creating a repository changes no watched file, so this has to poll. */
const recheckMs = 3000;

/** Sets `tflo.missing` to the first thing that keeps tflo from working. package.json has a welcome text for each. */
export function watchPrerequisites(workspace: Workspace, boards: Boards, log: Log): vscode.Disposable {
  /** The folders that have every prerequisite, with the agent settings that were checked. */
  const readyFolders = new WeakMap<Folder, string>();
  let timer: NodeJS.Timeout | undefined;
  let isDisposed = false;

  async function missingIn(folder: Folder): Promise<Missing | undefined> {
    const { project, settingsProblem, usesTflo } = folder;
    if (settingsProblem) return 'settings';
    if (!project) return undefined;
    const agent = JSON.stringify(project.settings.agent);
    const missingPrerequisite =
      readyFolders.get(folder) === agent ? undefined : await findMissingPrerequisite(project);
    if (!missingPrerequisite) readyFolders.set(folder, agent);
    if (missingPrerequisite && missingPrerequisite !== 'agent') return missingPrerequisite;
    // Set Up asks for the board and the agent.
    if (!usesTflo) return undefined;
    const board = boards.of(folder);
    return failed(board) && !isTransient(board) ? 'board' : missingPrerequisite;
  }

  const update = coalesce(
    async () => {
      const { projects, folders } = workspace;
      const found = await Promise.all((projects.length > 0 ? projects : folders).map(missingIn));
      // Where nothing is set up yet, one folder that could be is enough.
      const missing = projects.length === 0 && found.includes(undefined) ? undefined : found.find(Boolean);
      clearTimeout(timer);
      if (isDisposed) return;
      if (missing && missing !== 'settings' && missing !== 'board')
        timer = setTimeout(() => void update(), recheckMs);
      setContextKey('missing', missing);
    },
    (error) => log.bug(error),
  );

  return vscode.Disposable.from(
    // This view exists only for its welcome text, which the editor hides in a view that has rows or a message.
    vscode.window.registerTreeDataProvider<vscode.TreeItem>('tflo.missing', {
      getChildren: () => [],
      getTreeItem: (item) => item,
    }),
    workspace.onDidChange(update),
    boards.onDidChange(update),
    new vscode.Disposable(() => {
      isDisposed = true;
      clearTimeout(timer);
    }),
  );
}
