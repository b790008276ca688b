// Opens the window's one webview panel, and restores it after a reload.
import * as vscode from 'vscode';
import type { PanelState } from '../../api/views/panel-messages.ts';
import type { Log } from '../log.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Connection } from './connection.ts';

const viewType = 'tflo.panel';

export class Panel implements vscode.Disposable {
  #open: { view: vscode.WebviewPanel; connection: Promise<Connection> } | undefined;
  readonly #serializer = vscode.window.registerWebviewPanelSerializer(viewType, {
    deserializeWebviewPanel: async (view, state: unknown) => {
      if (this.#open) view.dispose();
      else (await this.#connect(view)).restore(state);
    },
  });

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly workspace: Workspace,
    private readonly log: Log,
  ) {}

  /** Without a target, the panel shows the first ticket as soon as there is one. */
  async show(target: PanelState['target']): Promise<void> {
    this.#open?.view.reveal();
    const connection =
      this.#open?.connection ??
      this.#connect(vscode.window.createWebviewPanel(viewType, 'tflo', vscode.ViewColumn.Active));
    (await connection).show(target);
  }

  #connect(view: vscode.WebviewPanel): Promise<Connection> {
    const connection = import('./connection.ts').then(
      ({ Connection }) => new Connection(view, this.extensionUri, this.workspace, this.log),
    );
    this.#open = { view, connection };
    view.onDidDispose(() => (this.#open = undefined));
    return connection;
  }

  /** The webview is left open, so that the editor can restore it. */
  dispose(): void {
    this.#serializer.dispose();
  }
}
