import type * as vscode from 'vscode';
import { keyOf, type Target } from './target.ts';

const storageKey = 'driven';
const maxRemembered = 50;

/**
 * Remembers which tickets this window is running, to offer Resume after a reload. A closing window pauses them,
 * which the journal records like a user's pause, and can store nothing by then. So each is stored when it starts.
 */
export class RunningTickets {
  readonly #running = new Set<string>();
  readonly #beforeReload: Set<string>;

  constructor(private readonly storage: vscode.Memento) {
    this.#beforeReload = new Set(storage.get<string[]>(storageKey, []));
  }

  begin(target: Target): void {
    if (this.#running.has(keyOf(target))) return;
    this.#running.add(keyOf(target));
    this.#beforeReload.delete(keyOf(target));
    this.#store();
  }

  end(target: Target): void {
    this.#running.delete(keyOf(target));
    this.#store();
  }

  /** Whether the window closed while it ran this ticket. It returns true only once. */
  takeIfRunningAtClose(target: Target): boolean {
    const wasRunning = this.#beforeReload.delete(keyOf(target));
    if (wasRunning) this.#store();
    return wasRunning;
  }

  #store(): void {
    void this.storage.update(storageKey, [...this.#beforeReload, ...this.#running].slice(-maxRemembered));
  }
}
