// The commands that open one of a ticket's files: a source file, its diff against the base, or an artifact.
import path from 'node:path';
import * as vscode from 'vscode';
import { readTicketChange, fileIn, findFile } from '../../api/use-cases/changes.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import { diskFailure } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { artifactsOf } from '../artifacts.ts';
import { showInStatusBar } from '../messages.ts';
import { columnBesidePanel, openAsText, withoutCommandLinks } from '../open-safely.ts';
import { sanitizeLine } from '../sanitize.ts';
import { commitUri } from '../views/reports.ts';
import { chooseTicket, onTicket } from './choose.ts';
import { textOption, type Command, type CommandArgs } from './command.ts';
import { openCommand } from './open.ts';

type Open = (project: Project, id: string, file: string, given: CommandArgs) => Promise<Result>;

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

/** Opens the option `file` at the option `line`. */
export const openFile = onFile(async (project, id, file, { options }) => {
  const place = await findFile(project, id, file);
  if (failed(place)) return place;
  const uri =
    'onDisk' in place ? vscode.Uri.file(place.onDisk) : commitUri(project.folder, place.commit, file);
  const document = await openSafely(uri);
  if (!document) return failure('refused', `"${oneLine(file)}" is not text.`, 'Open the worktree to see it.');
  const line = Math.min(Math.max(Math.trunc(Number(options.line)) || 1, 1), document.lineCount) - 1;
  await vscode.window.showTextDocument(document, {
    selection: new vscode.Range(line, 0, line, 0),
    viewColumn: columnBesidePanel(),
  });
  return undefined;
});

export const openDiff = onFile(async (project, id, file) => {
  const found = await readTicketChange(project, id);
  if (failed(found)) return found;
  const { base, commit, worktree, files } = found;
  const changed = files.find((each) => each.path === file);
  if (!changed)
    return failure('missing', `${tagOf(id)} does not change "${oneLine(file)}".`, 'Open its changed files.');
  const { change, previousPath = file, isBinary } = changed;
  if (isBinary) {
    showInStatusBar(`${file} is binary, so it has no lines to compare. It was ${change}.`);
    return undefined;
  }
  // A symbolic link is shown as git stores it, not as the file that it points to.
  const onDisk = worktree === undefined || change === 'deleted' ? undefined : await fileIn(worktree, file);
  const before = commitUri(project.folder, change === 'added' ? undefined : base, previousPath);
  const after =
    typeof onDisk === 'string'
      ? vscode.Uri.file(onDisk)
      : commitUri(project.folder, change === 'deleted' ? undefined : commit, file);
  await Promise.all([before, after].map(openSafely));
  const names = new Set([previousPath, file].map((each) => path.posix.basename(each)));
  const title = sanitizeLine(`${[...names].join(' → ')} (${tagOf(id)}, ${change})`);
  await vscode.commands.executeCommand('vscode.diff', before, after, title);
  return undefined;
});

/** Opens Markdown and HTML as plain text, so that the editor offers no preview of a page that an agent wrote. */
function openSafely(uri: vscode.Uri): Promise<vscode.TextDocument | undefined> {
  return withoutCommandLinks(uri, { isAlwaysPlain: /\.(md|markdown|html?)$/i.test(uri.path) });
}

export const openSummary = openCommand(
  'openSummary',
  'summary',
  ({ document }) => document?.file,
  openAsText,
);

/** The `name` option must be one of the ticket's artifacts, so that this cannot open any other file. */
export const openArtifact = onTicket(
  'open an artifact of',
  (ticket) => artifactsOf(ticket).length > 0,
  async ({ given }, { id, ticket }) => {
    const names = ticket ? artifactsOf(ticket) : [];
    const missing = (what: string) =>
      failure('usage', `${tagOf(id)} has no ${what}.`, 'The Tickets view shows what each step made.');
    if (!ticket || names.length === 0) return missing('artifact');
    const name = textOption(given, 'name') ?? (await pickName(names));
    if (name === undefined) return undefined;
    return names.includes(name)
      ? openAsText(path.join(ticket.folder, name))
      : missing(`artifact "${oneLine(name, 60)}"`);
  },
);

async function pickName(names: string[]): Promise<string | undefined> {
  const items = names.map((name) => ({ label: sanitizeLine(name), name }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which artifact?' }))?.name;
}
