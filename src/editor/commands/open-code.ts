// A ticket's code: one file, or that file's difference from the base.
import path from 'node:path';
import * as vscode from 'vscode';
import { changeOf, fileIn, findFile } from '../../api/use-cases/changes.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import { diskFailure } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { inertLine } from '../inert.ts';
import { mention } from '../messages.ts';
import { withoutCommandLinks } from '../open-as-text.ts';
import { commitUri } from '../views/commit-files.ts';
import { chooseTicket } from './choose.ts';
import { textOption, type Command, type Given } from './command.ts';

type Open = (project: Project, id: string, file: string, given: Given) => Promise<Result>;

function onFile(open: Open): Command {
  return async ({ workspace }, given) => {
    const file = textOption(given, 'file');
    if (file === undefined)
      return failure('usage', 'No file is named.', "Give `file`, a path from the repository's root.");
    const chosen = await chooseTicket(workspace, given, 'open a file of', () => true);
    if (!chosen || failed(chosen)) return chosen;
    const { project, settingsProblem } = chosen.folder;
    return project ? open(project, chosen.id, file, given).catch(diskFailure) : settingsProblem;
  };
}

/** Options: `file` and `line`. */
export const openFile = onFile(async (project, id, file, { options }) => {
  const place = await findFile(project, id, file);
  if (failed(place)) return place;
  const uri =
    'onDisk' in place ? vscode.Uri.file(place.onDisk) : commitUri(project.folder, place.commit, file);
  const document = await asCode(uri);
  if (!document) return failure('refused', `"${oneLine(file)}" is not text.`, 'Open the worktree to see it.');
  const line = Math.min(Math.max(Math.trunc(Number(options.line)) || 1, 1), document.lineCount) - 1;
  // The panel stays in sight, as its next link may be wanted too.
  const isInPanel = vscode.window.tabGroups.activeTabGroup.activeTab?.input instanceof vscode.TabInputWebview;
  await vscode.window.showTextDocument(document, {
    selection: new vscode.Range(line, 0, line, 0),
    viewColumn: isInPanel ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active,
  });
  return undefined;
});

/** Options: `file`. */
export const openDiff = onFile(async (project, id, file) => {
  const found = await changeOf(project, id);
  if (failed(found)) return found;
  const { base, commit, worktree, files } = found;
  const changed = files.find((each) => each.path === file);
  if (!changed)
    return failure('missing', `${tagOf(id)} does not change "${oneLine(file)}".`, 'Open its changed files.');
  const { change, previousPath = file, isBinary } = changed;
  if (isBinary) {
    mention(`${file} is binary, so it has no lines to compare. It was ${change}.`);
    return undefined;
  }
  // A link is shown as git has it, and not as what it leads to.
  const live = worktree === undefined || change === 'deleted' ? undefined : await fileIn(worktree, file);
  const before = commitUri(project.folder, change === 'added' ? undefined : base, previousPath);
  const after =
    typeof live === 'string'
      ? vscode.Uri.file(live)
      : commitUri(project.folder, change === 'deleted' ? undefined : commit, file);
  await Promise.all([before, after].map(asCode));
  const names = new Set([previousPath, file].map((each) => path.posix.basename(each)));
  const title = inertLine(`${[...names].join(' → ')} (${tagOf(id)}, ${change})`);
  await vscode.commands.executeCommand('vscode.diff', before, after, title);
  return undefined;
});

/** A page that an agent wrote is not offered for preview either. */
function asCode(uri: vscode.Uri): Promise<vscode.TextDocument | undefined> {
  return withoutCommandLinks(uri, { isAlwaysPlain: /\.(md|markdown|html?)$/i.test(uri.path) });
}
