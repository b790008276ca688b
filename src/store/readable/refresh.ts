// Keeps the readable files in step with the journals.
import type { Entry } from '../../model/entry.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Layout } from '../../model/layout.ts';
import { withLock } from '../../support/lock.ts';
import { artifactsIn } from '../artifacts.ts';
import { activeJournals, lastOf, type Read } from '../journal-index.ts';
import { readLast } from '../journal-tail.ts';
import { readJournal } from '../journal.ts';
import { prepareMemory } from '../layout.ts';
import { readCurrentTicket, writeCurrentTicket } from './current-ticket.ts';
import { renderEscalation } from './escalation-file.ts';

type Notify = (text: string) => void;

/** An owner gives its own journal's last line, which it need not read back. */
export async function refreshCurrentTicket(layout: Layout, notify: Notify, own?: Entry): Promise<void> {
  const read: Read = (file) =>
    own && file === layout.journal(own.state.work.id) ? Promise.resolve({ entries: [own] }) : readLast(file);
  // `memory.dir` may have been deleted while a ticket runs.
  await prepareMemory(layout);
  // The journals are read inside the lock, so the last writer has the newest of each.
  const copy = await withLock(
    layout.lock('current-ticket'),
    async () => {
      const { readable, damaged } = await activeJournals(layout, read);
      // The file may be the only readable trace of a ticket whose journal is damaged.
      return readable.length === 0 && damaged.length > 0
        ? undefined
        : writeCurrentTicket(layout, readable.map(lastOf));
    },
    { timeoutMs: 5000 },
  );
  if (failed(copy)) notify(`current-ticket.md is out of date. ${copy.cause}`);
  else if (copy)
    notify(
      `current-ticket.md was edited or damaged, so it is rebuilt from the journal. Yours is kept as ${copy}.`,
    );
}

export async function refreshEscalation(layout: Layout, { state }: Entry): Promise<void> {
  if (!state.escalation) return;
  await artifactsIn(layout.ticket(state.work.id)).write(
    'escalation.md',
    renderEscalation(state, state.escalation),
  );
}

/** Before any command: stops at a current-ticket.md that no journal explains, and mends any other. */
export async function checkCurrentTicket(
  layout: Layout,
  active: readonly Entry[],
  notify: Notify,
): Promise<Result> {
  const found = await readCurrentTicket(layout);
  const working = active.filter(({ to }) => to !== 'idle').map(({ state }) => state.work.id);
  if (found ? found.isIntact && working.includes(found.id ?? '') : working.length === 0) return undefined;

  if (found && working.length === 0) {
    const journal = found.id === undefined ? undefined : await readJournal(layout.journal(found.id));
    if (failed(journal)) return journal;
    if (!journal?.entries.length) {
      const names =
        found.id === undefined
          ? 'cannot be read, and no ticket has an open journal'
          : `names ticket ${found.id}, which has no journal`;
      return failure(
        'damaged',
        `${layout.currentTicket} ${names}. Nothing was changed.`,
        'Restore the journal from a backup. Or, if that work is over, put its card where it belongs and delete current-ticket.md.',
      );
    }
  }
  await refreshCurrentTicket(layout, notify);
  return undefined;
}
