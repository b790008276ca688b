// The base of the tree views. A view supplies its rows as plain data, and this file sanitizes their text.
import * as vscode from 'vscode';
import { sanitizeLine, sanitizeLines } from '../sanitize.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Target } from '../workspace/workspace.ts';

export interface Row {
  /** Unique in its view and stable over time, so that the row stays expanded or selected. */
  key: string;
  label: string;
  description?: string;
  tooltip?: (string | false | null | undefined)[];
  /** A codicon's name, and a theme colour's. */
  icon?: [name: string, colour?: string];
  /** The words that the menus in package.json look for in `viewItem`. */
  tags?: string[];
  /** The ticket or folder that a command on this row applies to. */
  target?: Partial<Target>;
  /** A pull request's number. A menu passes the whole row to its command, which reads this as an option. */
  pull?: number;
  /** A changed file's path, which a command reads in the same way. */
  file?: string;
  /** The id of the list that receives the tickets dropped here. */
  list?: string;
  /** The command that a click runs, without `tflo.`. */
  onClick?: string;
  /** That command's options. */
  clickOptions?: Record<string, string>;
  children?: Row[];
  isCollapsed?: boolean;
}

export class Tree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  readonly #changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.#changes.event;
  readonly view: vscode.TreeView<Row>;
  #rows: Row[] = [];
  #rowsJson = '[]';

  constructor(id: string, options: Partial<vscode.TreeViewOptions<Row>> = {}) {
    this.view = vscode.window.createTreeView(id, { ...options, treeDataProvider: this });
  }

  /** `notes` are shown above the rows, where long text can wrap. */
  show(rows: Row[], notes: string[]): void {
    // One long path or URL would widen every line, so it gets zero-width spaces to break at.
    this.view.message =
      sanitizeLines([notes.join('\n\n')]).replace(/\S{24}(?=\S)/gu, '$&\u200B') || undefined;
    const rowsJson = JSON.stringify(rows);
    // Refreshing the tree closes any open tooltip, so it is skipped when nothing has changed.
    if (rowsJson === this.#rowsJson) return;
    [this.#rows, this.#rowsJson] = [rows, rowsJson];
    this.#changes.fire(undefined);
  }

  /** Finds the current rows that have these keys, from the top down. */
  rowsWithKeys(keys: ReadonlySet<string>, among = this.#rows): Row[] {
    return among.flatMap((row) => [
      ...(keys.has(row.key) ? [row] : []),
      ...this.rowsWithKeys(keys, row.children ?? []),
    ]);
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : this.#rows;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const [icon, colour] = row.icon ?? [];
    const label = sanitizeLine(row.label);
    const description = sanitizeLine(row.description ?? '');
    return Object.assign(new vscode.TreeItem(label), {
      // The editor keeps a row that was once empty collapsed, unless its id changes.
      id: row.children?.length ? row.key : `${row.key}/leaf`,
      description,
      tooltip: sanitizeLines(row.tooltip ?? [row.label, row.description]),
      accessibilityInformation: { label: [label, description].filter(Boolean).join(', ') },
      iconPath: icon && new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
      contextValue: row.tags?.join(' '),
      collapsibleState: row.children?.length ? (row.isCollapsed ? Collapsed : Expanded) : None,
      command: row.onClick
        ? { command: `tflo.${row.onClick}`, title: 'Open', arguments: [row.target, row.clickOptions] }
        : undefined,
    });
  }

  dispose(): void {
    this.view.dispose();
    this.#changes.dispose();
  }
}

/** With several projects, each has a row of its own that holds the rest. */
export function rowsByFolder(folders: Folder[], rowsOf: (folder: Folder) => Row[]): Row[] {
  if (folders.length === 1) return folders.flatMap(rowsOf);
  return folders.map((folder) => ({
    key: folder.path,
    label: folder.name,
    tooltip: [folder.path],
    icon: ['root-folder'],
    target: { folder: folder.path },
    children: rowsOf(folder),
  }));
}

export function notesByFolder(folders: Folder[], notesOf: (folder: Folder) => string[]): string[] {
  return folders.flatMap((folder) =>
    notesOf(folder).map((note) => (folders.length === 1 ? note : `${folder.name}: ${note}`)),
  );
}
