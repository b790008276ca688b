// The Pull requests view. It shows the conductor's last pass, and never calls the forge by itself.
import * as vscode from 'vscode';
import { hasForge } from '../../api/queries.ts';
import { ageOf, oldSettingsNote, problemTexts, stateSentences } from '../conductor-wording.ts';
import type { Log } from '../log.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { pullRows } from './pull-rows.ts';
import { notesByFolder, rowsByFolder, Tree } from './tree.ts';

const ageRefreshMs = 20_000;
const maxProblems = 3;

export function createPullsView(workspace: Workspace, log: Log): vscode.Disposable {
  const tree = new Tree('tflo.pulls');
  let lastChecked = new WeakMap<Folder, string>();

  async function findForge(folder: Folder): Promise<void> {
    const { project, conductor } = folder;
    // A remote may be added at any time, so a project without a forge is checked again after each pass.
    const key = JSON.stringify([project?.settings.forge, conductor.isForgeFound || conductor.pass?.at]);
    if (!project || project.settings.forge.kind || lastChecked.get(folder) === key) return;
    lastChecked.set(folder, key);
    const isFound = await hasForge(project);
    if (isFound === conductor.isForgeFound) return;
    conductor.isForgeFound = isFound;
    await folder.refresh();
  }

  function render(): void {
    const { projects } = workspace;
    const hasRows = projects.some(({ conductor }) => conductor.pass?.pulls.length);
    const notes = notesByFolder(projects, (folder) => notesOf(folder, hasRows));
    tree.show(hasRows ? rowsByFolder(projects, pullRows) : [], notes);
    const [oldest] = projects.flatMap(({ conductor }) => conductor.pass?.at ?? []).sort();
    tree.view.description = oldest && !hasRows ? ageOf(oldest) : undefined;
    if (tree.view.visible) Promise.all(projects.map(findForge)).catch((error: unknown) => log.bug(error));
  }

  const timer = setInterval(() => tree.view.visible && render(), ageRefreshMs);
  return vscode.Disposable.from(
    new vscode.Disposable(() => clearInterval(timer)),
    tree.view.onDidChangeVisibility(() => {
      lastChecked = new WeakMap();
      render();
    }),
    workspace.onDidChange(render),
    tree,
  );
}

/** Any note hides the view's welcome text from package.json, so an empty view has one only when something is wrong. */
function notesOf(folder: Folder, hasRows: boolean): string[] {
  const { pass, state } = folder.conductor;
  const summary = [pass && `Read ${ageOf(pass.at)}.`, stateSentences[state]].filter(Boolean).join(' ');
  const notes = [
    hasRows && summary,
    oldSettingsNote(folder),
    ...(pass ? problemTexts(pass) : []).slice(0, maxProblems),
  ];
  return notes.flatMap((note) => note || []);
}
