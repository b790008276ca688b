// Works out which ticket a command refers to.
import type { Entry } from '../model/entry.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { storeFor, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { lastEntryOf } from '../store/journal-index.ts';
import { isInside } from '../support/files.ts';
import { oneLine } from '../support/text.ts';
import { asTicketId } from '../triage/pick.ts';
import { readCheckedJournals } from './before-command.ts';
import { readTicketJournal } from './journals.ts';

/** The journal of the given ticket or, without an id, of the only active one. Undefined if none is active. */
export async function chooseTicket(
  project: Project,
  id: string | undefined,
): Promise<Result<Entry[] | undefined>> {
  const journals = await readCheckedJournals(project);
  if (failed(journals)) return journals;
  if (id !== undefined) return readTicketJournal(project, id);
  if (journals.damaged[0]) return journals.damaged[0].failure;

  const stateOf = (entries: Entry[]) => lastEntryOf(entries).state;
  const inThisWorktree = journals.readable.filter((entries) => {
    const { worktree } = stateOf(entries);
    return worktree !== undefined && isInside(worktree, project.startedIn);
  });
  // A ticket that has ended, and only needs its tracker updated, is chosen only if there is no other.
  const notEnded = journals.readable.filter((entries) => stateOf(entries).phase !== 'idle');
  const candidates = [inThisWorktree, notEnded, journals.readable].find((group) => group.length > 0) ?? [];
  if (candidates.length <= 1) return candidates[0];
  const lines = candidates
    .map(stateOf)
    .map(({ work, phase }) => `  ${work.id}  ${oneLine(work.title, 70)} (${phase})`);
  return failure(
    'usage',
    `Several tickets are active:\n${lines.join('\n')}`,
    "Put the ticket's id at the end of the command.",
  );
}

/** Like `chooseTicket`, for a command that changes the ticket. The journal may come from another machine. */
export async function chooseToChange(
  project: Project,
  openServices: () => Promise<Result<Services>>,
  typedId: string | undefined,
): Promise<Result<Entry[] | undefined>> {
  const store = await storeFor(project);
  const problem = typedId === undefined ? await store.catchUp(openServices) : undefined;
  if (problem) return problem;
  const localJournal = await chooseTicket(project, typedId);
  if (!localJournal || (failed(localJournal) && (typedId === undefined || localJournal.kind !== 'usage')))
    return localJournal;
  const id = failed(localJournal) ? asTicketId(typedId ?? '') : lastEntryOf(localJournal).state.work.id;
  return store.newestJournal(openServices, id, localJournal);
}
