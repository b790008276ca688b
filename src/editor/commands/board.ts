// The commands that work on the board. Those for the selected tickets also take `id`, or `ids` for several.
// In command ids, options and board data, "card" means a ticket.
import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import { arrange, type Arrangement } from '../../api/use-cases/arrange.ts';
import { trackerProviders } from '../../integrations/providers.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import { localSource } from '../../model/ticket.ts';
import type { BoardView } from '../../model/views.ts';
import { oneLine, plural } from '../../support/text.ts';
import { idAndTitle, formatId } from '../../support/ticket-wording.ts';
import { confirm } from '../messages.ts';
import { sanitizeLine } from '../sanitize.ts';
import type { Folder } from '../workspace/folder.ts';
import { targetOf, type Target } from '../workspace/workspace.ts';
import { chooseFolder, textOption, type Command, type CommandArgs, type Editor } from './command.ts';
import { loop } from './start.ts';

interface Selection {
  folder: Folder;
  ids: string[];
}

/** Moving more tickets than this takes long enough to need a progress notification with a Cancel button. */
const maxMovesWithoutNotification = 3;
const maxWarnings = 10;

function onSelection(
  action: (editor: Editor, selection: Selection, args: CommandArgs) => Promise<unknown>,
): Command {
  return async (editor, args) => {
    const targets = targetsOf(editor, args).filter(({ id }) => id !== undefined);
    const folders = new Set([args.folder, ...targets.map(({ folder }) => folder)].filter(Boolean));
    if (targets.length === 0) return failure('usage', 'No ticket is selected.', 'Select some on the Board.');
    if (folders.size > 1)
      return failure(
        'usage',
        'Each folder has a board of its own.',
        'Select tickets and lists from one folder only.',
      );
    const folder = await chooseFolder(editor.workspace, { ...args, folder: [...folders][0] });
    if (!folder || failed(folder)) return folder;
    return action(editor, { folder, ids: targets.flatMap(({ id }) => id ?? []) }, args);
  };
}

/** The command palette passes no arguments, so the view's selection applies. */
function targetsOf({ boards }: Editor, args: CommandArgs): Partial<Target>[] {
  if (Array.isArray(args.options.ids)) return args.options.ids.map(targetOf);
  return args.id === undefined ? boards.selection : [args];
}

/** Runs the selected tickets as a loop, in the board's order. It takes the options `parallel` and `keepGoing`. */
export const loopCards = onSelection(async (editor, { folder, ids }, { options }) => {
  const board = await boardOf(editor, folder);
  if (failed(board)) return board;
  const waiting = board.lists.flatMap(({ role, cards }) =>
    role === 'todo' ? cards.map(({ id }) => id) : [],
  );
  const notInTodo = ids.find((id) => !waiting.includes(id));
  if (notInTodo !== undefined)
    return failure(
      'usage',
      `${formatId(notInTodo)} is not in the to-do list.`,
      'Move it there, or leave it out.',
    );
  const pick = waiting.filter((id) => ids.includes(id));
  const { parallel, keepGoing = true } = options;
  return loop(editor, { folder: folder.path, options: { count: pick.length, pick, parallel, keepGoing } });
});

export const moveToTop = onSelection((editor, selection, args) => move(editor, selection, undefined, args));

/** The destination is the option `list` (a name or an id) or `card` (the ticket whose place the others take). */
export const moveToList = onSelection(async (editor, selection, args) => {
  const card = textOption(args, 'card');
  if (card !== undefined) return move(editor, selection, { card }, args);
  const board = await boardOf(editor, selection.folder);
  if (failed(board)) return board;
  const named = textOption(args, 'list');
  const list = named ?? (await pickList(board, selection.ids));
  if (list === undefined) return undefined;
  const found = board.lists.find(({ id }) => id === list) ?? board.lists.find(({ name }) => name === list);
  return move(editor, selection, { list: found?.id ?? list }, args);
});

export const showMoreCards: Command = ({ boards }, args) =>
  Promise.resolve(boards.showMore(args.folder ?? '', textOption(args, 'list') ?? ''));

/** Returns only each board's size, because the editor copies a command's whole result to its window. */
export const refresh: Command = async ({ workspace, boards }) => {
  await vscode.window.withProgress({ location: { viewId: 'tflo.board' } }, () => boards.refresh());
  return workspace.projects.flatMap((folder) => {
    const board = boards.of(folder);
    if (!board || failed(board)) return [];
    const count = board.lists.reduce((sum, { cards }) => sum + cards.length, 0);
    return { folder: folder.path, cards: count, isStale: board.isStale };
  });
};

async function boardOf({ boards, hosts }: Editor, folder: Folder): Promise<Result<BoardView>> {
  const shown = boards.of(folder);
  if (shown) return shown;
  const project = await hosts.openProject(folder.path);
  return failed(project) ? project : (await import('../../api/use-cases/board.ts')).freshBoard(project);
}

async function pickList({ lists }: BoardView, ids: string[]): Promise<string | undefined> {
  const items = lists
    .filter(({ cards }) => cards.filter(({ id }) => ids.includes(id)).length < ids.length)
    .map(({ id, name, cards }) => ({
      id,
      label: sanitizeLine(name),
      description: plural(cards.length, 'ticket'),
    }));
  return (
    await vscode.window.showQuickPick(items, { placeHolder: `Move ${describeTickets(ids)} to which list?` })
  )?.id;
}

function describeTickets(ids: string[]): string {
  return ids.length === 1 ? sanitizeLine(formatId(ids[0] ?? '')) : plural(ids.length, 'ticket');
}

async function move(
  editor: Editor,
  { folder, ids }: Selection,
  destination: Arrangement['to'],
  { options }: CommandArgs,
) {
  const { boards, hosts, tasks } = editor;
  const ask = async (warnings: string[]) => {
    const more = warnings.length > maxWarnings ? [`And ${warnings.length - maxWarnings} more.`] : [];
    return (
      options.yes === true ||
      confirm(`Move ${describeTickets(ids)}?`, [...warnings.slice(0, maxWarnings), ...more], 'Move')
    );
  };
  const work = (project: Project) => arrange(project, { ids, to: destination, confirm: ask });
  const moveWithoutNotification = async () => {
    const project = await hosts.openProject(folder.path);
    return failed(project) ? project : work(project);
  };
  return vscode.window.withProgress({ location: { viewId: 'tflo.board' } }, async () => {
    const moved = await (ids.length > maxMovesWithoutNotification
      ? tasks.runIn(folder, `Moving ${describeTickets(ids)}`, work)
      : moveWithoutNotification());
    // Refresh after a failure too, because some of the tickets may have moved.
    await boards.refresh();
    return moved;
  });
}

/** Imports a board's export into the local board. It asks for the file unless the option `file` is given. */
export const importBoard: Command = async ({ workspace, tasks, reports, boards }, args) => {
  const folder = await chooseFolder(workspace, args, { orAny: true });
  if (!folder || failed(folder)) return folder;
  const file = textOption(args, 'file') ?? (await askForFile());
  if (file === undefined) return undefined;
  const imported = await tasks.runIn(folder, 'Importing the board', (project) =>
    commands.import.run(project, { file }),
  );
  if (failed(imported)) return imported;

  const { board, written, kept, skipped } = imported;
  const isLocal = folder.project?.settings.tracker.kind === localSource;
  await reports.show('import', [
    `Imported ${plural(written.length, 'ticket')} from "${oneLine(board)}" into ${imported.folder}.`,
    ...(isLocal ? [] : ['To use them, choose the local board in "tflo: Set Up".']),
    '',
    ...written.map(
      (ticket) =>
        `+ ${oneLine(idAndTitle(ticket))}${ticket.cardNumber ? ` (was ${ticket.cardNumber}, a number that is already taken)` : ''}`,
    ),
    ...kept.map((ticket) => `= ${oneLine(idAndTitle(ticket))}: its file was there, and is left as it is`),
    ...skipped.map((ticket) => `- ${oneLine(idAndTitle(ticket))}: ${ticket.reason}`),
  ]);
  void boards.refresh();
  return imported;
};

async function askForFile(): Promise<string | undefined> {
  const titles = trackerProviders().flatMap(({ tracker }) => tracker.exportFile?.title ?? []);
  const options = { title: titles.join(', or '), openLabel: 'Import', filters: { JSON: ['json'] } };
  return (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
}
