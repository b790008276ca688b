// The store for several machines. Claims, journals and the conductor's folder are commits below refs/tflo/ on
// the git remote, and every change to them is a compare-and-swap push.
import { randomBytes } from 'node:crypto';
import type { Entry } from '../../model/entry.ts';
import { failed, isTransient, type Result } from '../../model/failure.ts';
import type { OtherMachines, RemoteTicket, Store, WorkTransfer } from '../../model/ports/store.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import { ticketIdPattern } from '../../model/ticket.ts';
import { lockOwner } from '../../support/lock.ts';
import { compareText, digest } from '../../support/text.ts';
import { readJournal } from '../journal.ts';
import { newestConductorFile, withConductorFolder } from './conductor-folder.ts';
import { catchUp } from './import-ticket.ts';
import { takeLease, whileRenewing } from './lease.ts';
import { toLocalEntry } from './portable.ts';
import { mayHaveBeenPruned } from './prune.ts';
import {
  applyKnownClaims,
  claimHeldFailure,
  otherHolderOf,
  readRemote,
  refsBelow,
  ticketClaimName,
  type RemoteState,
} from './remote-state.ts';
import { isSharedTicket } from './shared-files.ts';
import { readLastSync } from './this-clone.ts';
import { hasEntry, ticketCommit, openRef, readSummaries, readTicketBundle } from './ticket-bundle.ts';
import { claimTicket } from './ticket-claim.ts';

export function createRemoteStore(
  project: Project,
  localStore: Store,
  transferFor: (services: Services) => WorkTransfer,
): Store {
  const { layout } = project;
  const contextFor = (services: Services) => ({ project, services, transfer: transferFor(services) });
  return {
    // Two clones on one machine can share a claim id, and must not stop each other's processes.
    processTag: (claimId) => `${claimId}/${digest(layout.identity).slice(0, 8)}`,
    claimTicket: (services, id) =>
      isSharedTicket(id) ? claimTicket(contextFor(services), id) : localStore.claimTicket(services, id),
    async catchUp(openServices) {
      const services = await openServices();
      return failed(services) ? services : catchUp(contextFor(services));
    },
    async newestJournal(openServices, id, localEntries) {
      const services = await openServices();
      if (failed(services)) return services;
      if (!isSharedTicket(id) || !ticketIdPattern.test(id)) return localEntries;
      const remote = await readRemote(services, { saveClaims: true });
      // The local journal is used while offline, so that a running ticket can still be paused.
      if (failed(remote)) return isTransient(remote) && !failed(localEntries) ? localEntries : remote;
      const entries = await newestJournal(project, remote, id);
      if (failed(entries) || entries.length > 0) return entries;
      const holder = otherHolderOf(remote, ticketClaimName(id));
      return holder ? claimHeldFailure(ticketClaimName(id), holder) : localEntries;
    },
    applyKnownClaims: (view) => applyKnownClaims(layout, view),
    async readOtherMachines(services) {
      const git = services ?? (await adaptersFor(project).git());
      if (failed(git)) return git;
      const remote = await readRemote({ repository: git.repository, layout }, { saveClaims: !!services });
      if (failed(remote)) return remote;
      return {
        tickets: (ids) => readRemoteTickets(project, remote, ids),
        unclaimedTickets: () => readUnclaimedTickets(project, remote),
      };
    },
    async journalReader(services) {
      const remote = await readRemote(services);
      if (failed(remote)) return remote;
      // There may be thousands of finished tickets, so only the active ones are fetched in advance.
      const active = refsBelow(remote.heads, openRef(''));
      const problem = await remote.refs.fetch(active.map(({ commit }) => commit));
      if (problem) return problem;
      return async (id) => {
        const entries = await newestJournal(project, remote, id);
        const isOwned = otherHolderOf(remote, ticketClaimName(id)) !== undefined;
        return failed(entries) ? entries : { entries, isOwned };
      };
    },
    async withClaim(services, name, work) {
      const lease = await takeLease(services, name);
      if (failed(lease)) return lease;
      const claim = { signal: lease.lost, confirm: () => lease.send() };
      return whileRenewing(lease, () => work(claim)).finally(() => lease.release());
    },
    withConductorFolder: (services, untilMs, work) => withConductorFolder(project, services, untilMs, work),
    readConductorFile: (services, name) => newestConductorFile(project, services, name),
    async check(services) {
      const lease = await takeLease(services, `doctor-${randomBytes(4).toString('hex')}`);
      if (failed(lease)) return lease;
      const problem = await lease.send();
      const summary = `The remote takes claims; this machine is ${lease.self.owner}`;
      return (await lease.release()) ?? problem ?? summary;
    },
  };
}

async function readRemoteTickets(
  project: Project,
  remote: RemoteState,
  ids: readonly string[],
): Promise<Result<Map<string, RemoteTicket>>> {
  const summaries = await readSummaries(remote, ids);
  if (failed(summaries)) return summaries;
  const tickets = new Map<string, RemoteTicket>();
  for (const id of ids) {
    const summary = summaries.get(id);
    const holder = otherHolderOf(remote, ticketClaimName(id))?.owner;
    const journal = summary && (await readJournal(project.layout.journal(id)));
    if (failed(summary)) tickets.set(id, { holder, state: summary });
    else if (summary && journal && !failed(journal) && !hasEntry(journal.entries, summary.last))
      tickets.set(id, {
        holder,
        state: toLocalEntry(project, summary.last).state,
        work: summary.work?.commit,
      });
    else if (holder !== undefined) tickets.set(id, { holder });
  }
  return tickets;
}

/** Returns the newer of the local and the remote journal, or no entries if neither exists. */
async function newestJournal(project: Project, remote: RemoteState, id: string): Promise<Result<Entry[]>> {
  const journal = await readJournal(project.layout.journal(id));
  if (failed(journal)) return journal;
  if (await mayHaveBeenPruned(project.layout, remote.heads, id)) return [];
  const { entries } = journal;
  const isUpToDate =
    entries.length > 0 && (await readLastSync(project.layout, id))?.commit === ticketCommit(remote.heads, id);
  const bundle = isUpToDate ? undefined : await readTicketBundle(remote, id);
  if (failed(bundle)) return bundle;
  return !bundle || hasEntry(entries, bundle.summary.last)
    ? entries
    : bundle.entries.map((entry) => toLocalEntry(project, entry));
}

async function readUnclaimedTickets(
  project: Project,
  remote: RemoteState,
): ReturnType<OtherMachines['unclaimedTickets']> {
  const holderOf = (id: string) => remote.holders.get(ticketClaimName(id));
  const ids: string[] = [];
  for (const { name: id } of refsBelow(remote.heads, openRef(''))) {
    const isFree = ticketIdPattern.test(id) && (holderOf(id)?.hasExpired ?? true);
    if (isFree && (await lockOwner(project.layout.ticketLock(id))) === undefined) ids.push(id);
  }
  const summaries = await readSummaries(remote, ids);
  if (failed(summaries)) return summaries;
  return [...summaries.values()]
    .flatMap((summary) => (failed(summary) ? [] : toLocalEntry(project, summary.last)))
    .sort((a, b) => compareText(a.at, b.at))
    .map(({ state }) => ({ state, wasClaimedHere: holderOf(state.work.id)?.isThisClone === true }));
}
