// What `shared` adds to a session: the claim around it, the ticket's arrival, and the fence before each effect.
import path from 'node:path';
import { ticketFile } from '../../effects/ticket/read.ts';
import type { Request } from '../../model/event.ts';
import { cancelled, failed, failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import type { State } from '../../model/state.ts';
import { isActive } from '../../model/work.ts';
import type { Owner } from '../../runtime/owner.ts';
import { diskFailure, exists } from '../../support/files.ts';
import { readJournal } from '../journal.ts';
import { claimGuardedServices } from './claim-guarded-services.ts';
import { ticketClaim } from './claims.ts';
import { importTicket, isNewer } from './import-ticket.ts';
import type { Lease } from './lease.ts';
import { localEntry } from './portable.ts';
import { isForgotten, prune } from './prune.ts';
import { publisher } from './publisher.ts';
import { whileRepeating } from './repeating.ts';
import { askOwner, inbox, maxRequestPollMs } from './requests.ts';
import { leave } from './set-aside.ts';
import { readTravelled, type About } from './ticket-bundle.ts';
import { giveUp, renewalShare, takeLease, trustedShare, whileRenewing, whyLost } from './with-lease.ts';

const stepPollMs = 1000;

export function shareTicket(
  project: Project,
  services: Services,
  id: string,
  accepts?: (newest: State) => Result | Promise<Result>,
) {
  const losing = new AbortController();
  let held: { lease: Lease; publishing: ReturnType<typeof publisher> } | undefined;
  let lastLine: Owner['last'] = () => undefined;

  function holding() {
    if (!held) throw new Error('Nothing may be done for a shared ticket without its claim.');
    return held;
  }

  async function bringHere({ refs, heads }: Lease): Promise<Result<About | undefined>> {
    const [journal, travelled] = await Promise.all([
      readJournal(project.layout.journal(id)),
      readTravelled(refs, heads, id),
    ]);
    if (failed(journal)) return journal;
    if (failed(travelled)) return travelled;
    const own = journal.entries.at(-1)?.state;
    if (own && isActive(own) && (await isForgotten(project.layout, heads, id)))
      return (await leave(project, services, own, undefined)) ?? longGone(id);
    const newer = travelled && (await isNewer(project, journal.entries, travelled)) ? travelled : undefined;
    const newest = newer ? localEntry(project, newer.about.last) : journal.entries.at(-1);
    const problem =
      (newest && (await accepts?.(newest.state))) ??
      (newer && (await importTicket(project, services, refs, journal.entries, newer)));
    return problem ?? travelled?.about;
  }

  async function claim(): Promise<Result<Lease>> {
    const take = () => takeLease(services, ticketClaim(id), losing);
    const lease = await take();
    if (!failed(lease) || lease.kind !== 'busy') return lease;
    return (await askOwner(project, services, id, lease)) ?? take();
  }

  async function within<T>(run: () => Promise<Result<T>>): Promise<Result<T>> {
    const lease = await claim();
    if (failed(lease)) return lease;
    const requests = inbox(project, services, lease.refs, id);
    const poll = () => requests.poll(lastLine()?.state.work).catch(diskFailure);
    // After a throw the claim stays, as after a crash: the journal may end in half a line.
    const result = await whileRenewing(lease, async () => {
      const found = await bringHere(lease);
      if (failed(found)) return found;
      const unread = await requests.take(lease.heads, found?.last.state.work);
      if (unread) return unread;
      const publishing = publisher(project, services, lease, id, found);
      held = { lease, publishing };
      const listening = () => whileRepeating(Math.min(lease.leaseMs / 20, maxRequestPollMs), poll, run);
      const running = () => whileRepeating(stepPollMs, () => publishing.finishedSteps(lastLine()), listening);
      return whileRepeating(lease.leaseMs * renewalShare, publishing.whatIsNew, running);
    });
    const unsent = whyLost(lease) ?? (await (held ? held.publishing.lastly() : giveUp(lease)));
    if (unsent && !lease.lost.aborted && held)
      notify(
        project.host,
        `The remote does not yet have the latest of ticket ${id}; \`tflo resume ${id}\` sends it. ${unsent.cause}`,
      );
    if (!unsent) await requests.clear();
    const last = lastLine();
    // What is not pruned now is left for the next ticket's end.
    if (!unsent && last && !isActive(last.state) && !project.host.signal.aborted)
      void (await prune(services.repository, lease.refs, lease.heads));
    return whyLost(lease) ?? result;
  }

  /** A pause does not wait for a slow network. The push goes on, and does no harm. */
  async function fence(signal: AbortSignal): Promise<Result> {
    const stopped = new Promise<undefined>((resolve) =>
      signal.addEventListener('abort', () => resolve(undefined)),
    );
    const problem = await Promise.race([holding().publishing.upTo(lastLine()?.seq ?? 0), stopped]);
    return signal.aborted ? cancelled() : problem;
  }

  async function afterBegin(owner: Owner): Promise<void> {
    lastLine = () => owner.last();
    const state = owner.last()?.state;
    const request = state && (await forWhatStayed(services, state));
    if (request) void (await owner.record(request));
  }

  return {
    services: claimGuardedServices(
      services,
      () => holding().lease.renewPast(trustedShare),
      (...args) => holding().lease.push(...args),
    ),
    lost: losing.signal,
    within,
    fence,
    afterBegin,
  };
}

function longGone(id: string) {
  return failure(
    'usage',
    `Ticket ${id} has left the remote since this clone last had it, so it may have ended long ago.`,
    `If it is still to be done, \`tflo start --pick ${id}\` begins it anew.`,
  );
}

/** How the work goes on without something that stayed on the machine where it began. */
async function forWhatStayed({ repository, layout }: Services, state: State): Promise<Request | undefined> {
  const { work, phase, hold, outcome, commit, stopAfter } = state;
  if (work.kind === 'dispatch' && !outcome && !(await exists(path.join(layout.ticket(work.id), ticketFile))))
    return { type: 'abort', reason: 'Its files stayed on the machine that began it.' };
  // What did come is committed in place of the commit that was at the gate.
  const isMissing =
    phase === 'verifying' && !hold && commit && (await repository.resolve(commit)) === undefined;
  return isMissing ? { type: 'verify', stopAfter } : undefined;
}
