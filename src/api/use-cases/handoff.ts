// `tflo handoff` writes a document from which another person or agent can continue the work, and
// `tflo handoff-receive` reads one.
import path from 'node:path';
import { bmadHandoff, findBmadStatus } from '../../handoffs/bmad.ts';
import { chooseHandoff, type ReceiveOptions } from '../../handoffs/choose.ts';
import { parseSections, pathsIn } from '../../handoffs/format.ts';
import { isFile, readRedactedText, writeHandoff, type WrittenHandoff } from '../../handoffs/store.ts';
import { ticketNamedIn } from '../../handoffs/ticket-text.ts';
import { failed } from '../../model/failure.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import type { TicketView } from '../../model/views.ts';
import { readCheckedJournals } from '../../runtime/before-command.ts';
import { chooseTicket } from '../../runtime/choose-ticket.ts';
import { writeTicketHandoff } from '../../runtime/handoffs.ts';
import { readTicketJournal, viewOf } from '../../runtime/journals.ts';
import { lastEntryOf } from '../../store/journal-index.ts';
import { catchDiskErrors } from '../../support/files.ts';
import { staysInside } from '../../support/paths.ts';
import { worktreeRootOf } from '../views/ticket-status.ts';

export type { ReceiveOptions, WrittenHandoff };

export interface ReceivedHandoff {
  name: string;
  file: string;
  role: string;
  /** `task`, `nextSteps` and `text` are Markdown. The first two are empty if their heading is missing. */
  task: string;
  nextSteps: string;
  text: string;
  /** The absolute paths of the files to review that exist, in the repository or the ticket's worktree. */
  files: string[];
  warnings: string[];
  /** The current view of the ticket that the handoff names or, if it names none, of the only active ticket. */
  ticket: TicketView | null;
}

export const handoff = catchDiskErrors(async (project: Project, id?: string) => {
  const entries = await chooseTicket(project, id);
  if (failed(entries)) return entries;
  if (!entries) {
    const status = await findBmadStatus(project);
    const statusHandoff = failed(status) ? status : bmadHandoff(status.file, status.text, status.documents);
    return failed(statusHandoff) ? statusHandoff : writeHandoff(project, statusHandoff);
  }
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const { condition } = await viewOf(project, entries);
  const isOwned = condition === 'running' || condition === 'waiting';
  return writeTicketHandoff(project, services, lastEntryOf(entries), isOwned);
});

/** Returns undefined if the user cancels the choice of a handoff. */
export const receiveHandoff = catchDiskErrors(async (project: Project, options: ReceiveOptions = {}) => {
  const journals = await readCheckedJournals(project);
  if (failed(journals)) return journals;
  const active = journals.readable;
  const states = active.map((entries) => lastEntryOf(entries).state);
  const chosen = await chooseHandoff(project, states, options);
  if (!chosen || failed(chosen)) return chosen;

  const { name, file, role } = chosen;
  const text = (await readRedactedText(file)) ?? '';
  const { sections, missing } = parseSections(text);
  const warnings = missing.map((heading) => `The heading "${heading}" is missing.`);
  const id = ticketNamedIn(text);
  const entries =
    id !== undefined ? await readTicketJournal(project, id) : active.length === 1 ? active[0] : undefined;
  if (failed(entries)) warnings.push(entries.cause);
  const ticket = entries && !failed(entries) ? await viewOf(project, entries) : null;
  if (ticket?.condition === 'ended') warnings.push(`Ticket ${ticket.id} has ended.`);
  const files = await existingFiles(project, ticket, pathsIn(sections.files ?? ''));
  const { task = '', next: nextSteps = '' } = sections;
  return { name, file, role, task, nextSteps, text, files, warnings, ticket } satisfies ReceivedHandoff;
});

async function existingFiles(project: Project, ticket: TicketView | null, namedPaths: readonly string[]) {
  const worktree = ticket && worktreeRootOf(project, ticket);
  const roots = [...(worktree ? [worktree] : []), project.folder, project.root];
  const found = new Set<string>();
  for (const name of namedPaths) {
    for (const root of roots) {
      const file = path.resolve(root, name);
      if (!(await isFile(file)) || !(await staysInside(root, file))) continue;
      found.add(file);
      break;
    }
  }
  return [...found];
}
