// The steps that every command takes to change a ticket: hold it, recover its journal (owner.ts), record an
// event, drive it (run its effects), and release it. `runSession` is the usual sequence; claim.ts starts a new run.
import { perform } from '../effects/handlers.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { TicketClaim } from '../model/ports/store.ts';
import { storeFor, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { State } from '../model/state.ts';
import type { RunView } from '../model/views.ts';
import { keepActivity } from '../store/activity.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { prepareMemoryDir } from '../store/layout.ts';
import { diskFailure } from '../support/files.ts';
import { tryLock } from '../support/lock.ts';
import { redact } from '../support/secrets.ts';
import { oneLine } from '../support/text.ts';
import { drive } from './drive.ts';
import { readTicketJournal, viewOf } from './journals.ts';
import { LockLost, recoverJournal, type HeldTicket, type Owner } from './owner.ts';

const loadHandoffs = () => import('./handoffs.ts');
const gateResultEvents = ['gate-passed', 'gate-failed', 'proof-voided', 'commented', 'base-changed'];

export interface Session {
  /** Can refuse the command, given the newest state on any machine, before that state is imported. */
  accepts?: (newest: State) => Result;
  /** Records the command's event. It runs before any effect, and a failure ends the command. */
  begin(owner: Owner): Promise<Result<unknown>>;
  /** The command only writes to the journal, and leaves any pending effects for a later one. */
  runsNoEffect?: boolean;
}

export interface DriveResult {
  /** The command wrote the entries after this one. */
  seqBeforeCommand: number;
}

/** Runs a command on a ticket. It returns once the ticket needs a person or has ended. */
export async function runSession(
  project: Project,
  services: Services,
  id: string,
  session: Session,
): Promise<Result<RunView>> {
  const held = await holdTicket(project, services, id);
  return failed(held) ? held : releaseAfter(held, beginAndDrive(held, session));
}

async function beginAndDrive(held: HeldTicket, session: Session): Promise<Result<DriveResult>> {
  const newest = await held.claim.newestState();
  if (failed(newest)) return newest;
  const owner =
    (newest && session.accepts?.(newest)) ??
    (await held.claim.importNewest()) ??
    (await recoverJournal(held));
  if (failed(owner)) return owner;
  const problem = await session.begin(owner);
  if (failed(problem)) return problem;
  return session.runsNoEffect ? { seqBeforeCommand: owner.recovered?.seq ?? 0 } : driveTicket(held, owner);
}

/** Takes the ticket's lock on this machine, then its claim in the store. Pass the result to `releaseAfter`. */
export async function holdTicket(
  project: Project,
  services: Services,
  id: string,
): Promise<Result<HeldTicket>> {
  try {
    const store = await storeFor(project);
    await prepareMemoryDir(project.layout);
    const lock = await tryLock(project.layout.ticketLock(id));
    if ('ownerPid' in lock) {
      const fix = `Watch it with \`tflo log --follow ${id}\`, or stop it with \`tflo pause ${id}\`.`;
      return failure('busy', `Process ${lock.ownerPid} is already working on ticket ${id}.`, fix);
    }
    let claim: Result<TicketClaim> | undefined;
    try {
      claim = await store.claimTicket(services, id);
      return failed(claim) ? claim : { project, id, lock, claim };
    } finally {
      if (!claim || failed(claim)) await lock.release();
    }
  } catch (error) {
    return diskFailure(error);
  }
}

/** Runs the ticket's effects until none is due. It writes a handoff if a run was killed or has to stop. */
export async function driveTicket({ project, id, claim }: HeldTicket, owner: Owner): Promise<DriveResult> {
  const { layout, host } = project;
  const { services, lost } = claim;
  const { processTag } = await storeFor(project);
  const activity = keepActivity(layout.ticket(id));
  const context = {
    services,
    artifacts: artifactsIn(layout.ticket(id)),
    notify: (text: string) => notify(host, text),
    onActivity(output: string) {
      const text = oneLine(redact(output));
      activity.add(text);
      host.onProgress({ kind: 'activity', id, text });
    },
  };

  const missingWorkRequest = await claim.follow(() => owner.last());
  if (missingWorkRequest) void (await owner.record(missingWorkRequest));
  if (owner.recovered) await (await loadHandoffs()).writeHandoffIfKilled(project, services, owner.recovered);
  await drive(owner, {
    layout,
    signal: host.signal,
    claimLost: lost,
    async perform({ pending, signal, ...input }) {
      const scope = { processTag: `${processTag(input.state.work.marker)}/${pending.id}`, signal };
      return (
        (await claim.publish(signal)) ??
        perform({ ...context, ...input, effectId: pending.id, scope }, pending.effect)
      );
    },
  }).finally(activity.close);
  if (!lost.aborted) await (await loadHandoffs()).writeHandoffIfStopped(project, services, owner.last());
  return { seqBeforeCommand: owner.recovered?.seq ?? 0 };
}

/** Waits for `work`, releases the claim and the lock however it ends, and reports where the ticket stands. */
export async function releaseAfter(
  held: HeldTicket,
  work: Promise<Result<DriveResult>>,
): Promise<Result<RunView>> {
  const { project, id } = held;
  const driveResult = await awaitAndRelease(held, work).catch(diskFailure);
  if (failed(driveResult)) return driveResult;
  const entries = await readTicketJournal(project, id);
  if (failed(entries)) return entries;
  const newEntries = entries.slice(driveResult.seqBeforeCommand);
  const ticket = await viewOf(project, entries);
  if (ticket.outcome?.kind === 'not-claimed' && newEntries.length > 0) return ticket.outcome.failure;
  const gateEntry = newEntries.findLast(({ event }) => gateResultEvents.includes(event));
  return { kind: 'ticket', ticket, gateFailed: gateEntry !== undefined && gateEntry.event !== 'gate-passed' };
}

async function awaitAndRelease(
  { id, lock, claim }: HeldTicket,
  work: Promise<Result<DriveResult>>,
): Promise<Result<DriveResult>> {
  try {
    const result = await work;
    return (await claim.release()) ?? result;
  } catch (error) {
    await claim.abandon();
    if (!(error instanceof LockLost)) throw error;
    const cause = `This process has lost its lock on ticket ${id}, as happens when it is suspended for long.`;
    return failure('busy', cause, `\`tflo status ${id}\` shows where the ticket stands.`);
  } finally {
    await lock.release();
  }
}
