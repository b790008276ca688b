// One ticket's log, for as long as the panel shows it.
import { followJournal, type FollowedJournal } from '../../api/use-cases/follow.ts';
import type { LogRequest, TicketTarget, ToPanel } from '../../api/views/panel-messages.ts';
import { failed } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import { failureText } from '../palette.ts';
import { LogIndex } from './log-index.ts';

export class LogFeed {
  readonly #journal: FollowedJournal;
  readonly #index = new LogIndex();

  constructor(
    project: Project,
    readonly target: TicketTarget,
    /** The last one. It is answered again whenever the journal grows. */
    public request: LogRequest,
  ) {
    this.#journal = followJournal(project, target.id);
  }

  async message(): Promise<ToPanel> {
    const journal = await this.#journal.read();
    const window = await this.#index.window(failed(journal) ? [] : journal, this.request);
    const problem = failed(journal) ? failureText(journal) : undefined;
    return { type: 'log', target: this.target, window: { ...window, problem } };
  }
}
