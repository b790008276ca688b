// Which ticket a command means.
import type { Entry } from '../model/entry.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { isShared, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { ticketId } from '../model/ticket.ts';
import { lastOf } from '../store/journal-index.ts';
import { isInside } from '../support/files.ts';
import { oneLine } from '../support/text.ts';
import { asTicketId } from '../triage/pick.ts';
import { catchUp, checkedJournals } from './before-command.ts';
import { journalOf } from './journals.ts';

/** The ticket with this id or, without one, the only active ticket. Undefined if none is active. */
export async function chooseTicket(
  project: Project,
  id: string | undefined,
): Promise<Result<Entry[] | undefined>> {
  const journals = await checkedJournals(project);
  if (failed(journals)) return journals;
  if (id !== undefined) return journalOf(project, id);
  if (journals.damaged[0]) return journals.damaged[0].failure;

  const stateOf = (entries: Entry[]) => lastOf(entries).state;
  const here = journals.readable.filter((entries) => {
    const { worktree } = stateOf(entries);
    return worktree !== undefined && isInside(worktree, project.startedIn);
  });
  // A ticket that has ended, and only has its card left to update, is meant only if there is no other.
  const working = journals.readable.filter((entries) => stateOf(entries).phase !== 'idle');
  const candidates = [here, working, journals.readable].find((group) => group.length > 0) ?? [];
  if (candidates.length <= 1) return candidates[0];
  const listed = candidates
    .map(stateOf)
    .map(({ work, phase }) => `  ${work.id}  ${oneLine(work.title, 70)} (${phase})`);
  return failure(
    'usage',
    `Several tickets are active:\n${listed.join('\n')}`,
    "Put the ticket's id at the end of the command.",
  );
}

/** The same for a command that changes the ticket: with `shared`, it may be any machine's. */
export async function chooseToChange(
  project: Project,
  services: () => Promise<Result<Services>>,
  given: string | undefined,
): Promise<Result<Entry[] | undefined>> {
  if (!project.settings.shared) return chooseTicket(project, given);
  const opened = await services();
  if (failed(opened)) return opened;
  if (given === undefined) await catchUp(project, opened);
  const local = await chooseTicket(project, given);
  if (!local || (failed(local) && (given === undefined || local.kind !== 'usage'))) return local;
  const id = failed(local) ? asTicketId(given ?? '') : lastOf(local).state.work.id;
  if (!isShared(project, id) || !ticketId.test(id)) return local;
  return (await import('../store/remote/newest-ticket.ts')).newestTicket(project, opened, id, local);
}
