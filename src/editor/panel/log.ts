// Filters a ticket's journal for the panel's log, and returns the range of rows that the panel asks for.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { followJournal, type FollowedJournal } from '../../api/use-cases/follow.ts';
import type {
  LogFilter,
  LogRequest,
  LogRow,
  LogWindow,
  TicketTarget,
  ToPanel,
} from '../../api/views/panel-messages.ts';
import type { Event } from '../../model/event.ts';
import { failed } from '../../model/failure.ts';
import { isNoteworthy } from '../../model/progress.ts';
import type { Project } from '../../model/project.ts';
import type { TransitionView } from '../../model/views.ts';
import { plain } from '../../support/text.ts';
import { failureText, inEditorWords } from '../advice.ts';

/** After each batch, the filter lets the editor's other work run. */
const entriesPerBatch = 2000;

const eventsByKind: [LogRow['kind'], Event['type'][]][] = [
  ['problem', ['gate-failed', 'proof-voided', 'step-failed', 'step-malformed', 'step-objected']],
  ['problem', ['parts-clashed', 'blocked', 'effect-failed', 'claim-refused', 'overtaken']],
  ['gate', ['committed', 'rules-passed', 'gate-passed']],
  ['step', ['step-started', 'step-done', 'step-skipped']],
  ['person', ['answer', 'pause', 'resume', 'verify', 'abort']],
];

function kindOf(entry: TransitionView): LogRow['kind'] {
  if (!isNoteworthy(entry)) return 'routine';
  return eventsByKind.find(([, events]) => events.some((event) => event === entry.event))?.[0] ?? 'other';
}

function matcherFor({ text, only }: LogFilter): (entry: TransitionView) => boolean {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const isKept = (entry: TransitionView) =>
    only === 'all' ||
    // An entry that leaves a phase says how that phase ended, so it belongs to both phases.
    entry.to === only ||
    entry.from === only ||
    kindOf(entry) === only ||
    (only === 'gate' && (entry.event === 'gate-failed' || entry.event === 'proof-voided'));
  return (entry) => isKept(entry) && words.every((word) => entry.message.toLowerCase().includes(word));
}

/** Checks each entry once per filter, in batches so that the editor stays responsive. Calls must not overlap. */
export class LogIndex {
  #filterKey = '';
  #matches: TransitionView[] = [];
  #seenCount = 0;
  #lastSeenAt: string | undefined;

  async window(journal: readonly TransitionView[], { filter, from, count }: LogRequest): Promise<LogWindow> {
    const filterKey = JSON.stringify(filter);
    // Start again if the journal was replaced, which happens when another machine has continued the ticket.
    if (filterKey !== this.#filterKey || journal[this.#seenCount - 1]?.at !== this.#lastSeenAt) {
      this.#filterKey = filterKey;
      this.#matches = [];
      this.#seenCount = 0;
    }
    const isMatch = matcherFor(filter);
    while (this.#seenCount < journal.length) {
      const batch = journal.slice(this.#seenCount, this.#seenCount + entriesPerBatch);
      this.#matches.push(...batch.filter(isMatch));
      this.#seenCount += batch.length;
      await nextTurn();
    }
    this.#lastSeenAt = journal[this.#seenCount - 1]?.at;
    const matched = this.#matches.length;
    const start = Math.max(0, Math.min(from ?? Infinity, matched - count));
    const rows = this.#matches.slice(start, start + count).map(rowOf);
    return { filter, total: this.#seenCount, matched, from: start, rows };
  }
}

function rowOf(entry: TransitionView): LogRow {
  const { seq, at, from, to, message } = entry;
  return { seq, at, from, to, kind: kindOf(entry), message: inEditorWords(plain(message)) };
}

/** Supplies one ticket's log for as long as the panel shows it. */
export class LogFeed {
  readonly #journal: FollowedJournal;
  readonly #index = new LogIndex();

  constructor(
    project: Project,
    readonly target: TicketTarget,
    /** The panel's latest request. It is answered again whenever the journal grows. */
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
