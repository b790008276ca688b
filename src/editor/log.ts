import * as vscode from 'vscode';
import type { Progress } from '../model/progress.ts';
import { formatId } from '../support/ticket-wording.ts';
import { inEditorWords } from './advice.ts';
import { sanitizeLine, sanitizeLines } from './sanitize.ts';

const maxLength = 4000;

/** The output channel. No secret and no terminal escape reaches it. */
export class Log implements vscode.Disposable {
  #channel: vscode.LogOutputChannel | undefined = vscode.window.createOutputChannel('tflo', { log: true });

  progress(progress: Progress): void {
    if (progress.kind === 'loop') return;
    if (progress.kind === 'notice') return this.warn(inEditorWords(progress.text));
    const text =
      progress.kind === 'entry'
        ? `[${progress.entry.to}] ${inEditorWords(progress.entry.message)}`
        : progress.text;
    this.info(progress.id ? `${formatId(progress.id)} ${text}` : text);
  }

  info(text: string): void {
    this.#channel?.info(sanitizeLine(text, maxLength));
  }

  warn(text: string): void {
    this.#channel?.warn(sanitizeLines([text], maxLength));
  }

  bug(error: unknown): void {
    this.#channel?.error(sanitizeLines([error instanceof Error ? error.stack : String(error)], maxLength));
  }

  show(): void {
    this.#channel?.show(true);
  }

  /** A task that is still stopping may write after this, and a closed channel would throw. */
  dispose(): void {
    this.#channel?.dispose();
    this.#channel = undefined;
  }
}
