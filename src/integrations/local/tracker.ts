import { failed, failure, type Result } from '../../model/failure.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import { diskFailure, writeAtomically } from '../../support/files.ts';
import { withLock } from '../../support/lock.ts';
import { encodeText } from '../../support/text-file.ts';
import { clip } from '../../support/text.ts';
import { collaboratorProvenance } from '../ticket-text/collaborators-only.ts';
import { isCommentKey } from '../ticket-text/quotes.ts';
import { tickTasks } from '../ticket-text/tasks.ts';
import { addPart } from './add-tickets.ts';
import { readAttachment } from './attachments.ts';
import { listIdOf, readBoard, readTicket, toTicket, type LocalBoard } from './board.ts';
import { withComment, withLabel, withOrder, withStatus } from './edits.ts';
import { displayName } from './file-names.ts';
import { textRules } from './text-rules.ts';
import { maxTicketBytes, type TicketFile } from './ticket-file.ts';

const lockTimeoutMs = 60_000;

/** Creates the tracker for a folder of tickets. `lockDir` is outside it, and is shared by all who edit it. */
export function createLocalTracker(options: LocalBoard & { lockDir: string }): Tracker {
  const { dir, lists, lockDir } = options;

  async function withTicket<T>(key: string, work: (ticket: TicketFile) => Promise<Result<T>>) {
    try {
      const ticket = await readTicket(dir, key);
      return failed(ticket) ? ticket : await work(ticket);
    } catch (error) {
      return diskFailure(error);
    }
  }

  function withLockedTicket<T>(
    key: string,
    work: (ticket: TicketFile) => Promise<Result<T>>,
  ): Promise<Result<T>> {
    return withLock(lockDir, () => withTicket(key, work), { timeoutMs: lockTimeoutMs }).catch(diskFailure);
  }

  const edit = (key: string, change: (ticket: TicketFile) => Result<string>) =>
    withLockedTicket(key, (ticket) => save(ticket, change(ticket)));

  // Only the user writes `assignee`, and the status comment already shows every link.
  const changeNothing = (key: string) => withTicket(key, () => Promise.resolve(undefined));

  return {
    board: () => readBoard(options).catch(diskFailure),
    ticket: (key) => withTicket(key, (ticket) => toTicket(options, key, ticket)),
    move: (key, { name }) =>
      edit(key, (ticket) =>
        listIdOf(ticket.fields.status, lists) === listIdOf(name, lists)
          ? ticket.text
          : withStatus(ticket, name),
      ),
    reorder: (key, position) =>
      edit(key, (ticket) =>
        (ticket.fields.order ?? Number(key)) === position ? ticket.text : withOrder(ticket, position),
      ),
    assign: changeNothing,
    link: changeNothing,
    comment(key, commentKey, text) {
      if (!isCommentKey(commentKey)) throw new Error(`"${commentKey}" cannot be a comment's marker.`);
      const fitted = clip(text.replace(/\r\n?/g, '\n'), textRules.maxCommentLength);
      const at = new Date().toISOString().replace(/\.\d+Z$/, 'Z');
      return edit(key, (ticket) => withComment(ticket, { marker: commentKey, text: fitted, at }));
    },
    tick: (key, criteria) => edit(key, ({ text, body }) => tickTasks(text, body.tasks, criteria)),
    download: (key, attachment, maxBytes) =>
      withTicket(key, (ticket) => readAttachment(ticket, attachment, maxBytes)),
    provenance: collaboratorProvenance,
    label: (key, name, isOn) => edit(key, (ticket) => withLabel(ticket, name, isOn)),
    // Labels need not be created, because they exist only in the tickets.
    ensureLabels: () => Promise.resolve([]),
    addPart(key, subTicket) {
      if (!isCommentKey(subTicket.marker))
        throw new Error(`"${subTicket.marker}" cannot be a part's marker.`);
      return withLockedTicket(key, () => addPart(options, key, subTicket));
    },
  };
}

async function save({ file, format, text: before }: TicketFile, text: Result<string>): Promise<Result> {
  if (failed(text)) return text;
  if (text === before) return undefined;
  const bytes = encodeText(text, format);
  if (bytes.length > maxTicketBytes) {
    const cause = `${displayName(file)} would grow past the 2 MB that a ticket may be.`;
    return failure('refused', cause, 'Shorten the ticket.');
  }
  await writeAtomically(file, bytes);
  return undefined;
}
