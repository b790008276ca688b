// Reading the journals, as any process may.
import { costOf } from '../effects/budget/unjournalled-spending.ts';
import type { Entry } from '../model/entry.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import type { Project } from '../model/project.ts';
import { ticketId } from '../model/ticket.ts';
import type { TicketView } from '../model/views.ts';
import { isDelivered, summaryFileOf } from '../model/work.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { lastOf, type Read } from '../store/journal-index.ts';
import { readJournal } from '../store/journal.ts';
import { layoutOf } from '../store/layout.ts';
import { lockOwner } from '../support/lock.ts';
import { clip, oneLine } from '../support/text.ts';
import { asTicketId } from '../triage/pick.ts';
import { ticketView } from './ticket-view.ts';

const maxDocumentLength = 30_000;

export async function viewOf({ layout, settings }: Project, entries: readonly Entry[]): Promise<TicketView> {
  const { state } = lastOf(entries);
  const { work, escalation, outcome } = state;
  const isOwned = (await lockOwner(layout.ticketLock(work.id))) !== undefined;
  const cost = await costOf(state, artifactsIn(layout.ticket(work.id)), isOwned);
  const here = { ...ticketView(layoutOf(layout.dir), entries, isOwned), ...cost };
  const view =
    settings.shared && !isOwned
      ? await (await import('../store/remote/cached-claims.ts')).asLastSeen(layout, here)
      : here;
  const name = isDelivered(outcome) ? summaryFileOf(work) : escalation?.toRead;
  if (name === undefined) return view;
  const text = await artifactsIn(layout.ticket(work.id)).read(name);
  return text === undefined
    ? view
    : {
        ...view,
        document: { file: artifactsIn(view.folder).pathOf(name), text: clip(text, maxDocumentLength) },
      };
}

export async function journalOf(
  { layout }: Project,
  given: string,
  read: Read = readJournal,
): Promise<Result<Entry[]>> {
  const id = asTicketId(given);
  const journal = ticketId.test(id) ? await read(layout.journal(id)) : undefined;
  if (failed(journal)) return journal;
  if (journal?.entries.length) return journal.entries;
  return failure(
    'usage',
    `tflo has not worked on a ticket "${oneLine(given, 60)}" here.`,
    '`tflo status` lists the active tickets, and `tflo start --pick ID` claims one.',
  );
}

/** The journal's lines for one claim of a ticket. None if there is no such claim, or it cannot be read. */
export async function roundOf(
  { layout }: Project,
  { id, marker }: { id: string; marker: string },
): Promise<Entry[]> {
  const journal = await readJournal(layout.journal(id));
  return failed(journal) ? [] : journal.entries.filter(({ state }) => state.work.marker === marker);
}
