// The Board view, which shows the tracker's lists and lets the user select and drag tickets.
import * as vscode from 'vscode';
import { failed } from '../../model/failure.ts';
import { runCommand } from '../messages.ts';
import { sanitizeLine } from '../sanitize.ts';
import type { Boards } from '../workspace/boards.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { boardNotes, boardRows, selectionTags } from './board-rows.ts';
import { setContextKey } from './context-keys.ts';
import { notesByFolder, rowsByFolder, Tree, type Row } from './tree.ts';

const dragType = 'application/vnd.code.tree.tflo.board';

const isTicket = ({ target }: Row) => target?.id !== undefined;

/** A drop runs Move to List with the destination filled in. */
const dragAndDrop: vscode.TreeDragAndDropController<Row> = {
  dragMimeTypes: [dragType],
  dropMimeTypes: [dragType],
  handleDrag(rows, transfer) {
    transfer.set(dragType, new vscode.DataTransferItem(rows.filter(isTicket).map(({ target }) => target)));
  },
  handleDrop(onto, transfer) {
    const ids: unknown = transfer.get(dragType)?.value;
    const { target, list } = onto ?? {};
    if (!Array.isArray(ids) || ids.length === 0 || (target?.id ?? list) === undefined) return;
    void runCommand('moveToList', { folder: target?.folder }, { ids, card: target?.id, list });
  },
};

export function createBoardView(workspace: Workspace, boards: Boards): vscode.Disposable {
  const tree = new Tree('tflo.board', { canSelectMany: true, dragAndDropController: dragAndDrop });
  let selectedKeys = new Set<string>();
  const readableBoard = (folder: Folder) => {
    const board = boards.of(folder);
    return failed(board) ? undefined : board;
  };

  function render(): void {
    const { projects } = workspace;
    const rows = rowsByFolder(projects, (folder) => {
      const board = readableBoard(folder);
      return board
        ? boardRows(folder.path, board, folder.tickets, (list) => boards.pagesShown(folder.path, list))
        : [];
    });
    const notes = notesByFolder(projects, (folder) => boardNotes(boards.of(folder)));
    tree.show(rows, notes);
    const [onlyBoard] = projects.length === 1 ? projects.map(readableBoard) : [];
    tree.view.description = onlyBoard && sanitizeLine(onlyBoard.name, 60);
    updateSelection();
  }

  /** A ticket stays selected when it moves or starts, and different commands then apply to it. */
  function updateSelection(): void {
    const rows = tree.rowsWithKeys(selectedKeys).filter(isTicket);
    boards.selection = rows.flatMap(({ target }) => target ?? []);
    const selectedTags = new Set(rows.flatMap(({ tags }) => tags ?? []));
    for (const tag of selectionTags) setContextKey(`selection.${tag}`, selectedTags.has(tag));
  }

  boards.setViewVisible(tree.view.visible);
  return vscode.Disposable.from(
    tree.view.onDidChangeVisibility(({ visible }) => boards.setViewVisible(visible)),
    tree.view.onDidChangeSelection(({ selection }) => {
      selectedKeys = new Set(selection.map(({ key }) => key));
      updateSelection();
    }),
    workspace.onDidChange(render),
    boards.onDidChange(render),
    tree,
  );
}
