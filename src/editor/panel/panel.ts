// Opens the window's one webview panel, and restores it after a reload.
import * as vscode from 'vscode';
import type { PanelState } from '../../api/views/panel-messages.ts';
import type { Log } from '../log.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Page } from './page.ts';

const viewType = 'tflo.panel';

export class Panel implements vscode.Disposable {
  #open: { view: vscode.WebviewPanel; page: Promise<Page> } | undefined;
  readonly #serializer = vscode.window.registerWebviewPanelSerializer(viewType, {
    deserializeWebviewPanel: async (view, state: unknown) => {
      if (this.#open) view.dispose();
      else (await this.#adopt(view)).restore(state);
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
    const page =
      this.#open?.page ??
      this.#adopt(vscode.window.createWebviewPanel(viewType, 'tflo', vscode.ViewColumn.Active));
    (await page).show(target);
  }

  #adopt(view: vscode.WebviewPanel): Promise<Page> {
    const page = import('./page.ts').then(
      ({ Page }) => new Page(view, this.extensionUri, this.workspace, this.log),
    );
    this.#open = { view, page };
    view.onDidDispose(() => (this.#open = undefined));
    return page;
  }

  /** The webview is left open, so that the editor can restore it. */
  dispose(): void {
    this.#serializer.dispose();
  }
}
