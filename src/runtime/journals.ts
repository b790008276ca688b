// Reads a ticket's journal and builds its view. Any process may do this, without a lock.
import { costOf } from '../effects/budget/unjournalled-spending.ts';
import type { Entry } from '../model/entry.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { storeFor, type Project } from '../model/project.ts';
import { isDelivered, repliesFile, summaryFileOf } from '../model/run.ts';
import type { RunSpec } from '../model/state.ts';
import { ticketIdPattern } from '../model/ticket.ts';
import type { TicketView } from '../model/views.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { lastEntryOf, type ReadEntries } from '../store/journal-index.ts';
import { readJournal } from '../store/journal.ts';
import { layoutOf } from '../store/layout.ts';
import { lockOwner } from '../support/lock.ts';
import { clip, oneLine } from '../support/text.ts';
import { asTicketId } from '../triage/pick.ts';
import { ticketView } from './ticket-view.ts';

const maxDocumentLength = 30_000;

/** Adds what the journal lacks: whether the ticket has an owner, its cost so far, and the document to read. */
export async function viewOf(project: Project, entries: readonly Entry[]): Promise<TicketView> {
  const { layout } = project;
  const { state } = lastEntryOf(entries);
  const { work, escalation, outcome } = state;
  const isOwned = (await lockOwner(layout.ticketLock(work.id))) !== undefined;
  const artifacts = artifactsIn(layout.ticket(work.id));
  const cost = await costOf(state, artifacts, isOwned);
  const localView = { ...ticketView(layoutOf(layout.dir), entries, isOwned), ...cost };
  const view = isOwned ? localView : await (await storeFor(project)).applyKnownClaims(localView);
  const documentName = isDelivered(outcome) ? deliveredDocumentOf(work) : escalation?.toRead;
  if (documentName === undefined) return view;
  const text = await artifacts.read(documentName);
  if (text === undefined) return view;
  const file = artifactsIn(view.folder).pathOf(documentName);
  return { ...view, document: { file, text: clip(text, maxDocumentLength) } };
}

function deliveredDocumentOf(work: RunSpec): string | undefined {
  return work.rework?.kind === 'rework' ? repliesFile : summaryFileOf(work);
}

/** Reads the journal of the ticket whose id the user typed. It fails if there is none. */
export async function readTicketJournal(
  { layout }: Project,
  typedId: string,
  read: ReadEntries = readJournal,
): Promise<Result<Entry[]>> {
  const id = asTicketId(typedId);
  const journal = ticketIdPattern.test(id) ? await read(layout.journal(id)) : undefined;
  if (failed(journal)) return journal;
  if (journal?.entries.length) return journal.entries;
  return failure(
    'usage',
    `tflo has not worked on a ticket "${oneLine(typedId, 60)}" here.`,
    '`tflo status` lists the active tickets, and `tflo start --pick ID` claims one.',
  );
}

/** The entries of one run. The list is empty if there is no such run or the journal cannot be read. */
export async function entriesOfRun(
  { layout }: Project,
  { id, marker: claimId }: Pick<RunSpec, 'id' | 'marker'>,
): Promise<Entry[]> {
  const journal = await readJournal(layout.journal(id));
  return failed(journal) ? [] : journal.entries.filter(({ state }) => state.work.marker === claimId);
}
