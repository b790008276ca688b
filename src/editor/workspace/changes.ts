// The changed files of the tickets whose row for them is open. For any other, git is never started.
import type { Change } from '../../api/use-cases/changes.ts';
import type { Result } from '../../model/failure.ts';
import { diskFailure } from '../../support/files.ts';
import type { Log } from '../log.ts';
import { isActive } from '../ticket-actions.ts';
import { coalesce } from './coalesce.ts';
import { keyOf } from './target.ts';
import type { Located } from './workspace.ts';

/** An agent's edits are in no journal, so a worktree is looked at again after this long. */
const liveMs = 3000;

export class Changes {
  #kept = new Map<string, { revision: string; atMs: number; change: Result<Change> }>();
  #timer: NodeJS.Timeout | undefined;
  #isDisposed = false;
  readonly refresh = coalesce(
    () => this.#read(),
    (error) => this.log.bug(error),
  );

  constructor(
    private readonly inSight: () => Located[],
    private readonly onChange: () => void,
    private readonly log: Log,
  ) {}

  of({ target }: Located): Result<Change> | undefined {
    return this.#kept.get(keyOf(target))?.change;
  }

  async #read(): Promise<void> {
    clearTimeout(this.#timer);
    const wanted = this.#isDisposed ? [] : this.inSight();
    const keys = new Set(wanted.map(({ target }) => keyOf(target)));
    this.#kept = new Map([...this.#kept].filter(([key]) => keys.has(key)));
    for (const { folder, ticket, target } of wanted) {
      const revision = JSON.stringify([
        ticket.phase,
        ticket.worktree,
        ticket.outcome,
        ticket.gateRuns.at(-1),
      ]);
      const kept = this.#kept.get(keyOf(target));
      const isFresh =
        kept?.revision === revision && (!isActive(ticket) || Date.now() - kept.atMs < liveMs / 2);
      if (isFresh || !folder.project) continue;
      const { changeOf } = await import('../../api/use-cases/changes.ts');
      const change = await changeOf(folder.project, ticket.id).catch(diskFailure);
      this.#kept.set(keyOf(target), { revision, atMs: Date.now(), change });
      if (!this.#isDisposed) this.onChange();
    }
    if (wanted.some(({ ticket }) => isActive(ticket)))
      this.#timer = setTimeout(() => void this.refresh(), liveMs);
  }

  dispose(): void {
    this.#isDisposed = true;
    clearTimeout(this.#timer);
  }
}
