// The half of conductor/access.ts that `shared` adds. The caller has the local lock of the same name.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry } from '../../model/entry.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import { ticketClaim } from './claims.ts';
import { receiveFolder } from './conductor-folder.ts';
import { newestJournal } from './other-machines.ts';
import { look, rivalFor } from './remote-state.ts';
import { giveUp, takeLease, trustedShare, whileRenewing, whyLost } from './with-lease.ts';

export { newestConductorFile } from './conductor-folder.ts';

export interface Held {
  /** Aborts when the claim is lost. */
  signal: AbortSignal;
  /** Renews the claim now, and fails if it is lost. */
  confirm(): Promise<Result>;
}

/** `save` publishes the folder, as the end does. `confirm` fails if another machine may have it by now. */
export type FolderWork<T> = (
  save: () => Promise<Result>,
  confirm: () => Promise<Result>,
) => Promise<Result<T>>;

const pollMs = 1000;

export async function withClaim<T>(
  services: Services,
  name: string,
  work: (held: Held) => Promise<Result<T>>,
): Promise<Result<T>> {
  const lease = await takeLease(services, name);
  if (failed(lease)) return lease;
  const held = { signal: lease.lost, confirm: () => lease.send() };
  return whileRenewing(lease, () => work(held)).finally(() => giveUp(lease));
}

export async function withSharedFolder<T>(
  project: Project,
  services: Services,
  untilMs: number,
  work: FolderWork<T>,
): Promise<Result<T>> {
  let lease = await takeLease(services, 'conductor');
  while (
    failed(lease) &&
    lease.kind === 'busy' &&
    performance.now() < untilMs &&
    !project.host.signal.aborted
  ) {
    await sleep(pollMs);
    lease = await takeLease(services, 'conductor');
  }
  if (failed(lease)) return lease;
  const held = lease;
  let lastly = () => giveUp(held);
  const result = await whileRenewing(held, async () => {
    const folder = await receiveFolder(project, held);
    if (failed(folder)) return folder;
    lastly = folder.lastly;
    return work(folder.save, () => held.renewPast(trustedShare));
  });
  const unsent = whyLost(held) ?? (await lastly());
  return failed(result) ? result : (unsent ?? result);
}

export async function sharedReader(
  project: Project,
  services: Services,
): Promise<Result<(id: string) => Promise<Result<{ entries: Entry[]; isOwned: boolean }>>>> {
  const seen = await look(services);
  if (failed(seen)) return seen;
  // Those that have ended may be thousands, and are fetched only when asked for.
  const unfetched = await seen.refs.fetch(
    [...seen.heads].flatMap(([name, commit]) => (name.startsWith('open/') ? commit : [])),
  );
  if (unfetched) return unfetched;
  return async (id) => {
    const entries = await newestJournal(project, seen, id);
    return failed(entries) ? entries : { entries, isOwned: rivalFor(seen, ticketClaim(id)) !== undefined };
  };
}

/** For `doctor`: takes a claim that nobody else wants, renews it, and gives it up. */
export async function checkSharing(services: Services): Promise<Result<string>> {
  const lease = await takeLease(services, `doctor-${randomBytes(4).toString('hex')}`);
  if (failed(lease)) return lease;
  const unrenewed = await lease.send();
  return (await giveUp(lease)) ?? unrenewed ?? `The remote takes claims; this machine is ${lease.self.owner}`;
}
