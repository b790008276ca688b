// A ticket's claim on the remote. While it is held, timers renew it, publish the journal, and fetch the
// requests of other machines.
import type { Entry } from '../../model/entry.ts';
import { cancelled, failed, failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { TicketClaim } from '../../model/ports/store.ts';
import { isActive } from '../../model/run.ts';
import type { Services } from '../../model/services.ts';
import { diskFailure } from '../../support/files.ts';
import { once } from '../../support/memoize.ts';
import { readJournal } from '../journal.ts';
import { importTicket, isRemoteNewer, removeTicket } from './import-ticket.ts';
import { renewalFraction, startRenewing, takeLease, type Lease } from './lease.ts';
import { toLocalEntry } from './portable.ts';
import { mayHaveBeenPruned, prune } from './prune.ts';
import { createPublisher } from './publisher.ts';
import { ticketClaimName, type RemoteContext } from './remote-state.ts';
import { createInbox, forwardRequests, maxRequestPollMs } from './requests.ts';
import { readTicketBundle, type BundleSummary, type TicketBundle } from './ticket-bundle.ts';

const stepPollMs = 1000;

export async function claimTicket(context: RemoteContext, id: string): Promise<Result<TicketClaim>> {
  const { project, services, transfer } = context;
  const lease = await takeTicketLease(context, id);
  if (failed(lease)) return lease;
  const timers = startRenewing(lease);
  const inbox = createInbox(context, lease.refs, id);
  const compare = once(() => compareWithRemote(context, lease, id));
  let publisher: ReturnType<typeof createPublisher> | undefined;
  let lastEntry: () => Entry | undefined = () => undefined;

  return {
    services: withClaimChecks(services, lease),
    lost: lease.lost,
    async newestState() {
      const copies = await compare();
      if (failed(copies)) return copies;
      return (copies.newer ? toLocalEntry(project, copies.newer.summary.last) : copies.local.at(-1))?.state;
    },
    async importNewest() {
      const copies = await compare();
      if (failed(copies)) return copies;
      const { local, newer, summary } = copies;
      const problem =
        (newer && (await importTicket(context, lease.refs, local, newer))) ??
        (await inbox.receive(lease.heads, summary?.last.state.work));
      if (problem) return problem;
      const newPublisher = (publisher = createPublisher(context, lease, id, summary));
      timers.every(lease.leaseMs * renewalFraction, newPublisher.sendChanges);
      timers.every(stepPollMs, () => newPublisher.sendFinishedSteps(lastEntry()));
      timers.every(stepPollMs, () => inbox.clear(() => newPublisher.sendUpTo(lastEntry()?.seq ?? 0)));
      timers.every(Math.min(lease.leaseMs / 20, maxRequestPollMs), () =>
        inbox.poll(lastEntry()?.state.work).catch(diskFailure),
      );
      return undefined;
    },
    async follow(getLastEntry) {
      lastEntry = getLastEntry;
      const state = lastEntry()?.state;
      return state && transfer.requestForMissingWork(state);
    },
    async publish(signal) {
      if (!publisher) throw new Error('A shared ticket must be imported before it is published.');
      // A pause does not wait for a slow network. The push continues, and does no harm.
      const aborted = new Promise<undefined>((resolve) =>
        signal.addEventListener('abort', () => resolve(undefined)),
      );
      const problem = await Promise.race([publisher.sendUpTo(lastEntry()?.seq ?? 0), aborted]);
      return signal.aborted ? cancelled() : problem;
    },
    async release() {
      await timers.stop();
      const problem = lease.whyLost() ?? (await (publisher?.sendAndRelease() ?? lease.release()));
      if (problem && !lease.lost.aborted && publisher)
        notify(
          project.host,
          `The remote does not yet have the latest of ticket ${id}; \`tflo resume ${id}\` sends it. ${problem.cause}`,
        );
      if (!problem) await inbox.clear();
      const last = lastEntry();
      // A failed prune is ignored, because the next ticket that ends prunes again.
      if (!problem && last && !isActive(last.state) && !project.host.signal.aborted)
        void (await prune(services.repository, lease.refs, lease.heads));
      return lease.whyLost();
    },
    abandon: () => timers.stop().catch(() => undefined),
  };
}

/** If another machine holds the ticket and the user wants to stop it, this waits for that machine. */
async function takeTicketLease(context: RemoteContext, id: string): Promise<Result<Lease>> {
  const take = () => takeLease(context.services, ticketClaimName(id));
  const lease = await take();
  if (!failed(lease) || lease.kind !== 'busy') return lease;
  return (await forwardRequests(context, id, lease)) ?? take();
}

/** Reads both copies of the ticket. `newer` is the remote's copy, if that has something that this clone lacks. */
async function compareWithRemote(
  context: RemoteContext,
  lease: Lease,
  id: string,
): Promise<Result<{ local: Entry[]; newer?: TicketBundle; summary?: BundleSummary }>> {
  const { layout } = context.project;
  const [journal, bundle] = await Promise.all([readJournal(layout.journal(id)), readTicketBundle(lease, id)]);
  if (failed(journal)) return journal;
  if (failed(bundle)) return bundle;
  const state = journal.entries.at(-1)?.state;
  if (state && isActive(state) && (await mayHaveBeenPruned(layout, lease.heads, id)))
    return (
      (await removeTicket(context, state, undefined)) ??
      failure(
        'usage',
        `Ticket ${id} has left the remote since this clone last had it, so it may have ended long ago.`,
        `If it is still to be done, \`tflo start --pick ${id}\` begins it anew.`,
      )
    );
  const newer = bundle && (await isRemoteNewer(layout, journal.entries, bundle)) ? bundle : undefined;
  return { local: journal.entries, newer, summary: bundle?.summary };
}

type Method = (...args: never[]) => Promise<unknown>;

/** The machine can be suspended between two requests of one effect, so each request first checks the claim. */
function withClaimChecks(services: Services, lease: Lease): Services {
  function guard<Service extends Record<keyof Service, Method>>(service: Service): Service {
    const methods = Object.entries<Method>(service).map(([name, method]) => [
      name,
      async (...args: never[]) => (await lease.renewIfOlder()) ?? method(...args),
    ]);
    return Object.fromEntries(methods) as Service;
  }
  return {
    ...services,
    repository: { ...services.repository, push: lease.push },
    async tracker(source) {
      const tracker = await services.tracker(source);
      return failed(tracker) ? tracker : guard(tracker);
    },
    async forge() {
      const forge = await services.forge();
      if (failed(forge)) return forge;
      return {
        ...forge,
        openPullRequest: async (spec) => (await lease.renewIfOlder()) ?? forge.openPullRequest(spec),
        pulls: forge.pulls && guard(forge.pulls),
      };
    },
  };
}
