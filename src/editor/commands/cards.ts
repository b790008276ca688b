// What is done to the cards that are selected on the Board. Each command takes `id`, or `ids` for several.
import * as vscode from 'vscode';
import { arrange, type Arrangement } from '../../api/use-cases/arrange.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { BoardView } from '../../model/views.ts';
import { plural } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { loadProject } from '../hosts.ts';
import { inertLine } from '../inert.ts';
import { confirm } from '../messages.ts';
import type { Folder } from '../workspace/folder.ts';
import { targetOf, type Target } from '../workspace/target.ts';
import { chooseFolder } from './choose.ts';
import { textOption, type Command, type Editor, type Given } from './command.ts';

interface Cards {
  folder: Folder;
  ids: string[];
}

/** More than this take long enough to want a way to cancel. */
const maxQuietMoves = 3;
const maxWarnings = 10;

function onCards(act: (editor: Editor, cards: Cards, given: Given) => Promise<unknown>): Command {
  return async (editor, given) => {
    const cards = targetsOf(editor, given).filter(({ id }) => id !== undefined);
    const folders = new Set([given.folder, ...cards.map(({ folder }) => folder)].filter(Boolean));
    if (cards.length === 0) return failure('usage', 'No card is selected.', 'Select some on the Board.');
    if (folders.size > 1)
      return failure('usage', 'Each folder has a board of its own.', 'Keep to the cards and lists of one.');
    const folder = await chooseFolder(editor.workspace, { ...given, folder: [...folders][0] });
    if (!folder || failed(folder)) return folder;
    return act(editor, { folder, ids: cards.flatMap(({ id }) => id ?? []) }, given);
  };
}

/** The palette hands over nothing, and means the selection. */
function targetsOf({ boards }: Editor, given: Given): Partial<Target>[] {
  if (Array.isArray(given.options.ids)) return given.options.ids.map(targetOf);
  return given.id === undefined ? boards.selection : [given];
}

/** Options: `parallel` and `keepGoing`. They are taken in the board's order. */
export const loopCards = onCards(async (editor, { folder, ids }, { options }) => {
  const board = await boardOf(editor, folder);
  if (failed(board)) return board;
  const waiting = board.lists.flatMap(({ role, cards }) =>
    role === 'todo' ? cards.map(({ id }) => id) : [],
  );
  const other = ids.find((id) => !waiting.includes(id));
  if (other !== undefined)
    return failure('usage', `${tagOf(other)} is not in the to-do list.`, 'Move it there, or leave it out.');
  const pick = waiting.filter((id) => ids.includes(id));
  const { parallel, keepGoing = true } = options;
  const { loop } = await import('./loop.ts');
  return loop(editor, { folder: folder.path, options: { count: pick.length, pick, parallel, keepGoing } });
});

/** Options: `yes`. */
export const moveToTop = onCards((editor, cards, given) => move(editor, cards, undefined, given));

/** Options: `list`, its name or id, or `card`, the id of the one whose place they take; and `yes`. */
export const moveToList = onCards(async (editor, cards, given) => {
  const card = textOption(given, 'card');
  if (card !== undefined) return move(editor, cards, { card }, given);
  const board = await boardOf(editor, cards.folder);
  if (failed(board)) return board;
  const named = textOption(given, 'list');
  const list = named ?? (await pickList(board, cards.ids));
  if (list === undefined) return undefined;
  const found = board.lists.find(({ id }) => id === list) ?? board.lists.find(({ name }) => name === list);
  return move(editor, cards, { list: found?.id ?? list }, given);
});

/** Options: `list`. */
export const showMoreCards: Command = ({ boards }, given) =>
  Promise.resolve(boards.showMore(given.folder ?? '', textOption(given, 'list') ?? ''));

async function boardOf({ boards, hosts }: Editor, folder: Folder): Promise<Result<BoardView>> {
  const shown = boards.of(folder);
  if (shown) return shown;
  const project = await loadProject(folder.path, await hosts.worker());
  return failed(project) ? project : (await import('../../api/use-cases/board.ts')).freshBoard(project);
}

async function pickList({ lists }: BoardView, ids: string[]): Promise<string | undefined> {
  const items = lists
    .filter(({ cards }) => cards.filter(({ id }) => ids.includes(id)).length < ids.length)
    .map(({ id, name, cards }) => ({
      id,
      label: inertLine(name),
      description: plural(cards.length, 'card'),
    }));
  return (await vscode.window.showQuickPick(items, { placeHolder: `Move ${namesOf(ids)} to which list?` }))
    ?.id;
}

function namesOf(ids: string[]): string {
  return ids.length === 1 ? inertLine(tagOf(ids[0] ?? '')) : plural(ids.length, 'card');
}

async function move(editor: Editor, { folder, ids }: Cards, to: Arrangement['to'], { options }: Given) {
  const { boards, hosts, jobs } = editor;
  const ask = async (warnings: string[]) => {
    const more = warnings.length > maxWarnings ? [`And ${warnings.length - maxWarnings} more.`] : [];
    return (
      options.yes === true ||
      confirm(`Move ${namesOf(ids)}?`, [...warnings.slice(0, maxWarnings), ...more], 'Move')
    );
  };
  const work = (project: Project) => arrange(project, { ids, to, confirm: ask });
  const quietly = async () => {
    const project = await loadProject(folder.path, await hosts.worker());
    return failed(project) ? project : work(project);
  };
  return vscode.window.withProgress({ location: { viewId: 'tflo.board' } }, async () => {
    const moved = await (ids.length > maxQuietMoves
      ? jobs.runIn(folder, `Moving ${namesOf(ids)}`, work)
      : quietly());
    // After a failure too, as some may have moved.
    await boards.refresh();
    return moved;
  });
}
