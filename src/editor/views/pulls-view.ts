// It paints from the last pass, and asks the forge nothing by itself.
import * as vscode from 'vscode';
import { hasForge } from '../../api/queries.ts';
import { ageOf, oldSettingsNote, problemsIn, stateSentences } from '../conductor-wording.ts';
import type { Log } from '../log.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { pullRows } from './pull-rows.ts';
import { notesByFolder, rowsByFolder, Tree } from './tree.ts';

const ageingMs = 20_000;
const maxProblems = 3;

export function createPullsView(workspace: Workspace, log: Log): vscode.Disposable {
  const tree = new Tree('tflo.pulls');
  let askedWith = new WeakMap<Folder, string>();

  async function findForge(folder: Folder): Promise<void> {
    const { project, conductor } = folder;
    // A remote may be added at any time, so a project without a forge is asked again after each pass.
    const key = JSON.stringify([project?.settings.forge, conductor.isForgeFound || conductor.pass?.at]);
    if (!project || project.settings.forge.kind || askedWith.get(folder) === key) return;
    askedWith.set(folder, key);
    const isFound = await hasForge(project);
    if (isFound === conductor.isForgeFound) return;
    conductor.isForgeFound = isFound;
    await folder.refresh();
  }

  function paint(): void {
    const { projects } = workspace;
    const hasRows = projects.some(({ conductor }) => conductor.pass?.pulls.length);
    tree.show(
      hasRows ? rowsByFolder(projects, pullRows) : [],
      notesByFolder(projects, (folder) => notesOf(folder, hasRows)),
    );
    const [oldest] = projects.flatMap(({ conductor }) => conductor.pass?.at ?? []).sort();
    tree.view.description = oldest && !hasRows ? ageOf(oldest) : undefined;
    if (tree.view.visible) Promise.all(projects.map(findForge)).catch((error: unknown) => log.bug(error));
  }

  const timer = setInterval(() => tree.view.visible && paint(), ageingMs);
  return vscode.Disposable.from(
    new vscode.Disposable(() => clearInterval(timer)),
    tree.view.onDidChangeVisibility(() => {
      askedWith = new WeakMap();
      paint();
    }),
    workspace.onDidChange(paint),
    tree,
  );
}

/** Any note hides the welcome content, so an empty view has one only when something is wrong. */
function notesOf(folder: Folder, hasRows: boolean): string[] {
  const { pass, state } = folder.conductor;
  const usual = [pass && `Read ${ageOf(pass.at)}.`, stateSentences[state]].filter(Boolean).join(' ');
  const notes = [
    hasRows && usual,
    oldSettingsNote(folder),
    ...(pass ? problemsIn(pass) : []).slice(0, maxProblems),
  ];
  return notes.flatMap((note) => note || []);
}
