// Caches the changed files of each ticket whose "Changed files" row is expanded. git runs for no other ticket.
import type { Change } from '../../api/use-cases/changes.ts';
import type { Result } from '../../model/failure.ts';
import { diskFailure } from '../../support/files.ts';
import type { Log } from '../log.ts';
import { isActive } from '../ticket-actions.ts';
import { coalesce } from './coalesce.ts';
import { keyOf } from './target.ts';
import type { WorkspaceTicket } from './workspace.ts';

/** An agent's edits appear in no journal, so an active ticket's worktree is polled. */
const pollMs = 3000;

export class Changes {
  #cache = new Map<string, { revision: string; atMs: number; change: Result<Change> }>();
  #timer: NodeJS.Timeout | undefined;
  #isDisposed = false;
  readonly refresh = coalesce(
    () => this.#read(),
    (error) => this.log.bug(error),
  );

  constructor(
    private readonly expandedTickets: () => WorkspaceTicket[],
    private readonly onChange: () => void,
    private readonly log: Log,
  ) {}

  of({ target }: WorkspaceTicket): Result<Change> | undefined {
    return this.#cache.get(keyOf(target))?.change;
  }

  async #read(): Promise<void> {
    clearTimeout(this.#timer);
    const wanted = this.#isDisposed ? [] : this.expandedTickets();
    const keys = new Set(wanted.map(({ target }) => keyOf(target)));
    this.#cache = new Map([...this.#cache].filter(([key]) => keys.has(key)));
    for (const { folder, ticket, target } of wanted) {
      const revision = JSON.stringify([
        ticket.phase,
        ticket.worktree,
        ticket.outcome,
        ticket.gateRuns.at(-1),
      ]);
      const cached = this.#cache.get(keyOf(target));
      const isFresh =
        cached?.revision === revision && (!isActive(ticket) || Date.now() - cached.atMs < pollMs / 2);
      if (isFresh || !folder.project) continue;
      const { readTicketChange: changeOf } = await import('../../api/use-cases/changes.ts');
      const change = await changeOf(folder.project, ticket.id).catch(diskFailure);
      this.#cache.set(keyOf(target), { revision, atMs: Date.now(), change });
      if (!this.#isDisposed) this.onChange();
    }
    if (wanted.some(({ ticket }) => isActive(ticket)))
      this.#timer = setTimeout(() => void this.refresh(), pollMs);
  }

  dispose(): void {
    this.#isDisposed = true;
    clearTimeout(this.#timer);
  }
}
