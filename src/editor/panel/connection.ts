// The extension's side of an open panel. It sends the panel its data and handles the panel's messages.
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { readActivity, readScreenshots } from '../../api/use-cases/ticket-details.ts';
import {
  fromPanelSchema,
  panelStateSchema,
  type FromPanel,
  type LogRequest,
  type PageTarget,
  type Place,
  type TicketTarget,
  type ToPanel,
} from '../../api/views/panel-messages.ts';
import { formatId } from '../../support/ticket-wording.ts';
import type { Log } from '../log.ts';
import { runCommand, showFailure } from '../messages.ts';
import { openAddress } from '../open-safely.ts';
import { sanitizeLine } from '../sanitize.ts';
import { coalesce } from '../workspace/coalesce.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { pageHtml } from './html.ts';
import { LogFeed } from './log.ts';
import { linkOf, Pages } from './pages.ts';
import { proofLinksTo } from './proof.ts';

type PanelSection = 'menu' | 'page' | 'log';

export class Connection {
  #target: PageTarget | undefined;
  #logFeed: LogFeed | undefined;
  #isClosed = false;
  /** The last message sent for each part of the panel, so that only changes are sent. */
  readonly #lastSent = new Map<PanelSection, string>();
  readonly #pages: Pages;
  readonly #render = coalesce(
    () => this.#sendMenuAndPage(),
    (error) => this.log.bug(error),
  );
  /** The log is sent separately, so that the page need not wait for the first read of a long journal. */
  readonly #renderLog = coalesce(
    async () => this.#logFeed && this.#postIfChanged('log', await this.#logFeed.message()),
    (error) => this.log.bug(error),
  );

  constructor(
    private readonly view: vscode.WebviewPanel,
    extensionUri: vscode.Uri,
    private readonly workspace: Workspace,
    private readonly log: Log,
  ) {
    this.#pages = new Pages(workspace);
    const { webview } = view;
    const dist = vscode.Uri.joinPath(extensionUri, 'dist');
    const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString();
    const listeners = vscode.Disposable.from(
      workspace.onDidChange(() => view.visible && this.#render()),
      view.onDidChangeViewState(() => view.visible && this.#render()),
      webview.onDidReceiveMessage((raw: unknown) => {
        const { data } = fromPanelSchema.safeParse(raw);
        if (data) this.#receive(data).catch((error: unknown) => log.bug(error));
        else log.warn('The panel sent a message that is not one of its own. It is ignored.');
      }),
    );
    view.onDidDispose(() => {
      this.#isClosed = true;
      listeners.dispose();
    });
    view.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    webview.html = pageHtml({
      source: webview.cspSource,
      script: address('panel.js'),
      style: address('panel.css'),
    });
  }

  show(target: PageTarget | undefined): void {
    // Reading the history for the overview can take a moment.
    if (target && 'page' in target && !isDeepStrictEqual(target, this.#target))
      this.#postIfChanged('page', { type: 'loading' });
    this.#target = target;
    void this.#render();
  }

  restore(state: unknown): void {
    this.show(panelStateSchema.safeParse(state).data?.target);
  }

  async #receive(message: FromPanel): Promise<unknown> {
    switch (message.type) {
      case 'ready':
        this.#lastSent.clear();
        return this.#render();
      case 'ticket-action':
        return runCommand(message.action, message.target);
      case 'open-artifact':
        return runCommand('openArtifact', message.target, { name: message.name });
      case 'open-place':
        return this.#openPlace(message.target, message.place);
      case 'read-log':
        return this.#readLog(message.target, message.request);
      case 'read-activity': {
        const { target } = message;
        const folder = this.workspace.find(target)?.ticket.folder;
        return this.#post({ type: 'activity', target, activity: folder ? await readActivity(folder) : [] });
      }
      case 'read-screenshots': {
        const { target } = message;
        const project = this.workspace.find(target)?.folder.project;
        return (
          project &&
          this.#post({ type: 'screenshots', target, screenshots: await readScreenshots(project, target.id) })
        );
      }
      case 'begin':
        return runCommand(message.command);
      case 'show':
        return this.show(message.target);
      case 'conduct':
        return runCommand(message.action, { folder: message.folder });
      case 'open-link': {
        const messages = this.#pages.folderOf(message.target)?.conductor.messagesIn(message.target.channel);
        const link = linkOf(messages?.find(({ key }) => key === message.key));
        const problem = link && (await openAddress(link.href));
        return problem && showFailure(problem);
      }
      case 'answer': {
        const { target, question, option, note } = message;
        await runCommand('answer', target, { question, option, note });
        return this.#post({ type: 'answer-handled' });
      }
    }
  }

  #readLog(target: TicketTarget, request: LogRequest): void {
    const project = this.workspace.find(target)?.folder.project;
    if (!project) return;
    if (this.#logFeed && isDeepStrictEqual(target, this.#logFeed.target)) this.#logFeed.request = request;
    else this.#logFeed = new LogFeed(project, target, request);
    this.#lastSent.delete('log');
    void this.#renderLog();
  }

  async #openPlace(target: TicketTarget, place: Place): Promise<void> {
    const page = await this.#pages.messageFor(target);
    const proof = page.type === 'ticket' && page.ticket.proof;
    if (proof && proofLinksTo(proof, place)) await runCommand('openFile', { ...target, ...place });
    else this.log.warn('The panel asked for a place that the proof does not name. It is ignored.');
  }

  async #sendMenuAndPage(): Promise<void> {
    if (!this.workspace.isLoaded || this.#isClosed) return;
    const target = (this.#target ??= this.workspace.tickets[0]?.target);
    const name =
      target && ('id' in target ? formatId(target.id) : 'page' in target ? 'overview' : 'channels');
    this.view.title = sanitizeLine(`tflo ${name ?? ''}`);
    this.#postIfChanged('menu', { type: 'menu', menu: this.#pages.menu(), target });
    const page = await this.#pages.messageFor(target);
    if (target !== this.#target) return;
    this.#postIfChanged('page', page);
    if (!isDeepStrictEqual(target, this.#logFeed?.target)) this.#logFeed = undefined;
    void this.#renderLog();
  }

  #postIfChanged(section: PanelSection, message: ToPanel): void {
    const text = JSON.stringify(message);
    if (this.#lastSent.get(section) === text) return;
    this.#lastSent.set(section, text);
    this.#post(message);
  }

  #post(message: ToPanel): void {
    if (!this.#isClosed) void this.view.webview.postMessage(message);
  }
}
