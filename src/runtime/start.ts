// `tflo start` and `tflo triage`: chooses a ticket, checks that it can be finished, and claims it.
import { repairRevertedStatus } from '../effects/ticket/reverted-status.ts';
import { isBackgroundEffect } from '../model/effect.ts';
import type { Entry } from '../model/entry.ts';
import { cancelled, failed, failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { OtherMachines } from '../model/ports/store.ts';
import type { Tracker } from '../model/ports/tracker.ts';
import { adaptersFor, storeFor, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { State, StopPoint } from '../model/state.ts';
import type { Board, TicketSummary, TicketType } from '../model/ticket.ts';
import type { ClaimPreview, RunView } from '../model/views.ts';
import { ticketRoles } from '../playbooks/catalogue.ts';
import { saveBoard } from '../store/board-snapshot.ts';
import { lastEntryOf, type Journals } from '../store/journal-index.ts';
import { diskFailure } from '../support/files.ts';
import { oneLine } from '../support/text.ts';
import { branchName } from '../triage/branch-name.ts';
import { skipRules } from '../triage/eligibility.ts';
import { asTicketId, pickTicket } from '../triage/pick.ts';
import { inboxHint, rank, type Skipped } from '../triage/rank.ts';
import { journalsBeforeClaiming } from './before-command.ts';
import { claimAndRun, previewOf, type ClaimRequest } from './claim.ts';
import { viewOf } from './journals.ts';
import { preflight, workingLists } from './preflight.ts';
import { runSession } from './session.ts';
import { findTicketsToSkip, remoteTicketsOn } from './skip-tickets.ts';

interface StartOptions {
  pick?: string;
  type?: TicketType;
  approvePlan?: boolean;
  /** `tflo triage` sets this to `claim`. */
  stopAfter?: StopPoint;
  /** The ids to skip. A loop uses this so that it takes no ticket twice. */
  except?: readonly string[];
  beforeClaim?: ClaimRequest['beforeClaim'];
  /** Called just before tflo resumes a ticket that another machine abandoned. */
  beforeTakeOver?: (state: State) => Promise<void>;
  /** Asks the user once, before anything is changed. */
  confirm?: (preview: ClaimPreview) => Promise<boolean>;
}

export function start(project: Project, options: StartOptions = {}): Promise<Result<RunView>> {
  return startOrThrow(project, options).catch(diskFailure);
}

async function startOrThrow(project: Project, options: StartOptions): Promise<Result<RunView>> {
  const servicesOrEscalation = await prepareToClaim(project);
  if (failed(servicesOrEscalation) || 'kind' in servicesOrEscalation) return servicesOrEscalation;
  const { services, journals } = servicesOrEscalation;
  for (const entries of journals.readable) await finishCleanup(project, services, entries);

  const tracker = await services.tracker();
  return failed(tracker) ? tracker : claimNext(project, services, tracker, options);
}

/** Opens the services and reads the journals. If a ticket waits for an answer, this returns its view instead. */
export async function prepareToClaim(
  project: Project,
): Promise<Result<RunView | { services: Services; journals: Journals }>> {
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const journals = await journalsBeforeClaiming(project, services);
  if (failed(journals)) return journals;
  const escalated = journals.readable.find((entries) => lastEntryOf(entries).to === 'escalated');
  if (!escalated) return { services, journals };
  notify(project.host, 'Nothing new is claimed while a question is open.');
  return { kind: 'ticket', ticket: await viewOf(project, escalated), gateFailed: false };
}

/** Runs the remaining effects of a ticket that has ended, or tells the user that a ticket has stalled. */
async function finishCleanup(project: Project, services: Services, entries: Entry[]): Promise<void> {
  const { id, condition, next } = await viewOf(project, entries);
  if (condition === 'ended') {
    const result = await runSession(project, services, id, {
      begin: (owner) => owner.record({ type: 'resume' }),
    });
    if (failed(result) && result.kind !== 'busy' && result.kind !== 'usage')
      notify(project.host, `Ticket ${id} could not be tidied up. ${result.cause}`);
  } else if (condition !== 'running' && condition !== 'waiting') {
    notify(project.host, `Ticket ${id} is unfinished (${condition}). ${next}`);
  }
}

/** Takes over a ticket that another machine abandoned, or else claims the best one on the board, and runs it. */
export async function claimNext(
  project: Project,
  services: Services,
  tracker: Tracker,
  options: StartOptions,
): Promise<Result<RunView>> {
  const { settings, layout, host } = project;
  const [board, base] = await Promise.all([
    tracker.board(),
    preflight(project, services, { roles: ticketRoles(settings), needsForge: true }),
  ]);
  if (failed(board)) return board;
  const lists = workingLists(board, settings.tracker.lists);
  if (failed(lists)) return lists;
  const machines = await (await storeFor(project)).readOtherMachines(services);
  if (failed(machines)) return machines;
  if (!failed(base) && options.stopAfter === undefined) {
    const picked = options.pick === undefined ? undefined : pickTicket(board, options.pick);
    const pickedId = failed(picked) ? asTicketId(options.pick ?? '') : picked?.id;
    const takenOver = await takeOverAbandoned(project, services, machines, { ...options, pick: pickedId });
    if (takenOver) return takenOver;
  }
  const choice = await chooseCandidates(project, tracker, board, options.pick, machines);
  if (failed(choice)) return choice;

  for (const ticket of choice.candidates.filter(({ id }) => !options.except?.includes(id))) {
    if (failed(base)) return base;
    const preview = previewOf(project, ticket, base, options.type);
    const { id, title, branch } = preview;
    if (options.confirm && !(await options.confirm(preview))) return { kind: 'declined', preview };
    if (host.signal.aborted) return { ...cancelled(), fix: 'Nothing was claimed.' };
    const usualBranch = branchName(project.settings.titles.branch, preview, []);
    if (branch !== usualBranch)
      notify(
        host,
        `A branch ${usualBranch} exists already and is left as it is. This work goes on ${branch}.`,
      );

    const boardSource = adaptersFor(project).boardSource();
    await saveBoard(layout, { at: new Date().toISOString(), readWith: boardSource, board });
    let hasBegunRun = false as boolean;
    const result = await claimAndRun(project, services, {
      tracker,
      board,
      listed: ticket,
      lists,
      preview,
      baseCommit: base.commit,
      stopAfter: options.stopAfter,
      approvePlan: options.approvePlan,
      wasChosenByRank: options.pick === undefined,
      async beforeClaim(...args) {
        hasBegunRun = true;
        await options.beforeClaim?.(...args);
      },
    });
    const wasTakenFirst = failed(result) && result.kind === 'busy' && !hasBegunRun;
    if (!wasTakenFirst || options.pick !== undefined || options.confirm) return result;
    choice.skipped.push({ id, title, reason: 'someone else took it first' });
  }
  const sentences = [
    `No ticket is waiting on the board "${oneLine(board.name)}".`,
    inboxHint(board, settings),
  ];
  return { kind: 'nothing', message: sentences.filter(Boolean).join(' '), skipped: choice.skipped };
}

/** Returns the tickets to try, best first. */
async function chooseCandidates(
  project: Project,
  tracker: Tracker,
  board: Board,
  pick: string | undefined,
  machines: OtherMachines,
): Promise<Result<{ candidates: TicketSummary[]; skipped: Skipped[] }>> {
  const { settings, host } = project;
  if (pick !== undefined) {
    const ticket = pickTicket(board, pick);
    if (failed(ticket)) return ticket;
    const reason = skipRules(board, settings.tracker)(ticket);
    if (reason !== undefined) notify(host, `Ticket ${ticket.id} is picked although ${reason}.`);
    return { candidates: [ticket], skipped: [] };
  }
  const remoteTickets = await remoteTicketsOn(project, board, machines);
  if (failed(remoteTickets)) return remoteTickets;
  const { skipReasons, revertedTickets } = await findTicketsToSkip(project, board, tracker, remoteTickets);
  for (const state of revertedTickets) {
    const result = await repairRevertedStatus(tracker, state);
    if (failed(result)) notify(host, `Ticket ${state.work.id} could not be repaired. ${result.cause}`);
    else if (result !== undefined) notify(host, result);
  }
  const ranking = rank(board, settings, skipReasons);
  if (failed(ranking)) return ranking;
  const candidates = ranking.ranked.map(({ card: ticket }) => ticket);
  if (candidates.length > 0)
    for (const { reason } of board.unreadable) notify(host, `A ticket is skipped. ${reason}`);
  return { candidates, skipped: ranking.skipped };
}

/** Whether the last owner stopped while effects were due. An owner that ends normally leaves none. */
function wasInterrupted({ hold, pending }: State): boolean {
  const isOnHold = hold !== undefined && hold.kind !== 'waiting';
  return pending.some(
    ({ effect, deferred }) =>
      !deferred && (!isOnHold || (hold.kind === 'person' && isBackgroundEffect(effect))),
  );
}

/** Continues the oldest ticket, if any, whose machine crashed or went offline. `options.pick` is an id. */
async function takeOverAbandoned(
  project: Project,
  services: Services,
  machines: OtherMachines,
  options: StartOptions,
): Promise<Result<RunView | undefined>> {
  const { pick, except, confirm } = options;
  const unclaimed = await machines.unclaimedTickets();
  if (failed(unclaimed)) return unclaimed;
  // The conductor takes over its own jobs.
  const abandoned = unclaimed.filter(({ state }) => state.work.kind === 'ticket' && wasInterrupted(state));
  for (const { state, wasClaimedHere } of abandoned) {
    const { id, title, url = '', type, branch, base, marker: claimId } = state.work;
    if (except?.includes(id) || (pick !== undefined && pick !== id)) continue;
    const preview = { id, title, url, type, branch, base };
    if (confirm && !(await confirm(preview))) return { kind: 'declined', preview };
    if (project.host.signal.aborted) return undefined;

    let hasBegunRun = false as boolean;
    const result = await runSession(project, services, id, {
      // If this clone had the claim, its journal may be ahead of the remote's and only needs to be sent.
      accepts: (newest) =>
        newest.work.marker === claimId && (wasInterrupted(newest) || wasClaimedHere)
          ? undefined
          : failure('busy', `Another machine has taken up ticket ${id}.`, 'Try again.'),
      async begin(owner) {
        const current = owner.last()?.state;
        if (!current)
          return failure('busy', `The journal of ticket ${id} has left the remote.`, 'Try again.');
        hasBegunRun = true;
        notify(project.host, `Taking up ticket ${id}, whose owner's lease has ended.`);
        await options.beforeTakeOver?.(current);
        return wasInterrupted(current) ? owner.record({ type: 'resume' }) : undefined;
      },
    });
    if (!failed(result) || hasBegunRun || pick !== undefined || confirm) return result;
    if (result.kind !== 'busy')
      notify(project.host, `Ticket ${id} could not be taken up. ${result.cause} ${result.fix}`);
  }
  return undefined;
}
