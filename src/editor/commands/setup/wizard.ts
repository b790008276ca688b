// A series of questions in one quick input box. The box stays open while the user is away in the browser.
import * as vscode from 'vscode';
import { cancelled, failed, type Failure, type Result } from '../../../model/failure.ts';
import { registerSecret } from '../../../support/secrets.ts';
import { openAddress } from '../../open-safely.ts';
import { sanitizeLine } from '../../sanitize.ts';

export interface Option<T> {
  label: string;
  description?: string;
  /** Why this option just failed. It is shown on a line of its own. */
  problem?: string;
  /** A codicon's name. */
  icon?: string;
  value: T;
  /** The option has the focus, so that Enter keeps things as they are. In a multiple choice it is ticked. */
  isCurrent?: boolean;
}

interface TextQuestion {
  prompt: string;
  value?: string;
  placeholder?: string;
  isSecret?: boolean;
  /** A web page that gives out the answer, such as a token. */
  page?: { title: string; address: string };
  /** Returns what is wrong with an answer. The box then stays open. */
  check?: (text: string) => string | undefined | Promise<string | undefined>;
}

/** A question's result when the user presses Back. It is a failure, so that steps pass it on without extra code. */
export const back: Failure = cancelled();

export class Wizard {
  /** The title, step count and Back button of the next question. */
  header: { title: string; step?: number; totalSteps?: number; canGoBack?: boolean };
  readonly #closed = new AbortController();
  /** Aborted by Escape, which thereby also stops a lookup between two questions. */
  readonly signal = this.#closed.signal;
  #currentBox: vscode.QuickInput | undefined;

  constructor(title: string) {
    this.header = { title };
  }

  /** Shows that something is being looked up, until the next question. */
  showBusy(placeholder: string): void {
    const box = Object.assign(vscode.window.createQuickPick(), { placeholder, busy: true, enabled: false });
    void this.#show(box, () => undefined, { canGoBack: false });
  }

  pick<T>(question: string, options: Option<T>[]): Promise<Result<{ value: T }>> {
    const box = createList(question, options);
    box.activeItems = [...box.items.filter(({ isCurrent }) => isCurrent), ...box.items].slice(0, 1);
    return this.#show(box, (answer) =>
      box.onDidAccept(() => box.activeItems[0] && answer(box.activeItems[0])),
    );
  }

  pickMany<T>(question: string, options: Option<T>[]): Promise<Result<T[]>> {
    const box = Object.assign(createList(question, options), { canSelectMany: true });
    box.selectedItems = box.items.filter(({ isCurrent }) => isCurrent);
    return this.#show(box, (answer) =>
      box.onDidAccept(() => answer(box.selectedItems.map(({ value }) => value))),
    );
  }

  text({ prompt, value = '', placeholder, isSecret, page, check }: TextQuestion): Promise<Result<string>> {
    const box = Object.assign(vscode.window.createInputBox(), { prompt, value, placeholder });
    box.password = isSecret === true;
    const link = page && { iconPath: new vscode.ThemeIcon('link-external'), tooltip: page.title };
    box.buttons = link ? [link] : [];
    box.onDidTriggerButton((button) => page && button === link && openAddress(page.address));
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    return this.#show(box, (answer, fail) =>
      box.onDidAccept(() => {
        const text = box.value.trim();
        if (box.busy || (isSecret && text === '')) return;
        if (isSecret) registerSecret(text);
        box.busy = true;
        Promise.resolve(check?.(text)).then((problem) => {
          if (problem === undefined) return answer(text);
          box.busy = false;
          box.validationMessage = sanitizeLine(problem, 400);
        }, fail);
      }),
    );
  }

  #show<T>(
    box: vscode.QuickPick<vscode.QuickPickItem> | vscode.InputBox,
    listen: (answer: (value: T) => void, fail: (error: unknown) => void) => unknown,
    changes: Partial<Wizard['header']> = {},
  ): Promise<Result<T>> {
    if (this.signal.aborted) {
      box.dispose();
      return Promise.resolve(cancelled());
    }
    const { canGoBack, ...header } = { ...this.header, ...changes };
    Object.assign(box, header, { ignoreFocusOut: true });
    if (canGoBack) box.buttons = [vscode.QuickInputButtons.Back, ...box.buttons];
    const previousBox = this.#currentBox;
    this.#currentBox = box;
    return new Promise((resolve, reject) => {
      listen(resolve, reject);
      box.onDidTriggerButton((button) => button === vscode.QuickInputButtons.Back && resolve(back));
      box.onDidHide(() => {
        if (this.#currentBox === box) this.#closed.abort();
        resolve(cancelled());
      });
      // The previous box is disposed only after this one shows, so that the box does not flicker.
      box.show();
      previousBox?.dispose();
    });
  }

  /** Hides the box: at the end, and before the editor shows a dialog of its own, which would count as Escape. */
  hide(): void {
    const shown = this.#currentBox;
    this.#currentBox = undefined;
    shown?.dispose();
  }
}

function createList<T>(placeholder: string, options: Option<T>[]) {
  const items = options.map(({ label, description = '', problem, icon, value, isCurrent }) => ({
    label: sanitizeLine(label),
    description: sanitizeLine(description),
    detail: problem && `$(error) ${sanitizeLine(problem, 400)}`,
    iconPath: icon === undefined ? undefined : new vscode.ThemeIcon(icon),
    value,
    isCurrent,
  }));
  const box = vscode.window.createQuickPick<(typeof items)[number]>();
  return Object.assign(box, { items, placeholder: sanitizeLine(placeholder), matchOnDescription: true });
}

/** Asks for a single secret. Returns undefined if the user cancels. */
export async function askSecret({ title, ...question }: TextQuestion & { title: string }) {
  const wizard = new Wizard(title);
  const secret = await wizard.text({ ...question, isSecret: true }).finally(() => wizard.hide());
  return failed(secret) ? undefined : secret;
}
