// Reads other machines' journals from the remote, without importing them.
import type { Entry } from '../../model/entry.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/git.ts';
import type { OtherMachines, RemoteTicket } from '../../model/ports/store.ts';
import type { Project } from '../../model/project.ts';
import { ticketId } from '../../model/ticket.ts';
import { lockOwner } from '../../support/lock.ts';
import { compareText } from '../../support/text.ts';
import { readJournal } from '../journal.ts';
import { ticketClaimName } from './claims.ts';
import { readLastSync } from './clone-cache.ts';
import { localEntry } from './portable.ts';
import { mayHaveBeenPruned } from './prune.ts';
import { otherHolderOf, type RemoteState } from './remote-state.ts';
import { hasEntry, headOf, openRef, readAbouts, readTicketBundle } from './ticket-bundle.ts';

export async function readRemoteTickets(
  project: Project,
  repository: Repository,
  remote: RemoteState,
  ids: readonly string[],
): Promise<Result<Map<string, RemoteTicket>>> {
  const abouts = await readAbouts(repository, remote.refs, remote.heads, ids);
  if (failed(abouts)) return abouts;
  const tickets = new Map<string, RemoteTicket>();
  for (const id of ids) {
    const about = abouts.get(id);
    const holder = otherHolderOf(remote, ticketClaimName(id))?.owner;
    const journal = about && (await readJournal(project.layout.journal(id)));
    if (failed(about)) tickets.set(id, { holder, state: about });
    else if (about && journal && !failed(journal) && !hasEntry(journal.entries, about.last))
      tickets.set(id, { holder, state: localEntry(project, about.last).state });
    else if (holder !== undefined) tickets.set(id, { holder });
  }
  return tickets;
}

/** Returns the newer of the local and the remote journal, or no entries if neither exists. */
export async function newestJournal(
  project: Project,
  { refs, heads }: RemoteState,
  id: string,
): Promise<Result<Entry[]>> {
  const journal = await readJournal(project.layout.journal(id));
  if (failed(journal)) return journal;
  if (await mayHaveBeenPruned(project.layout, heads, id)) return [];
  const { entries } = journal;
  const isUpToDate =
    entries.length > 0 && (await readLastSync(project.layout, id))?.commit === headOf(heads, id);
  const bundle = isUpToDate ? undefined : await readTicketBundle(refs, heads, id);
  if (failed(bundle)) return bundle;
  return !bundle || hasEntry(entries, bundle.about.last)
    ? entries
    : bundle.entries.map((entry) => localEntry(project, entry));
}

export async function readUnclaimedTickets(
  project: Project,
  repository: Repository,
  { refs, heads, holders }: RemoteState,
): ReturnType<OtherMachines['unclaimedTickets']> {
  const holderOf = (id: string) => holders.get(ticketClaimName(id));
  const ids: string[] = [];
  for (const ref of heads.keys()) {
    const id = ref.startsWith(openRef('')) ? ref.slice(openRef('').length) : '';
    const isFree = ticketId.test(id) && (holderOf(id)?.hasExpired ?? true);
    if (isFree && (await lockOwner(project.layout.ticketLock(id))) === undefined) ids.push(id);
  }
  const abouts = await readAbouts(repository, refs, heads, ids);
  if (failed(abouts)) return abouts;
  return [...abouts.values()]
    .flatMap((about) => (failed(about) ? [] : localEntry(project, about.last)))
    .sort((a, b) => compareText(a.at, b.at))
    .map(({ state }) => ({ state, wasClaimedHere: holderOf(state.work.id)?.isThisClone === true }));
}
