// `start` and `triage`: choose a card, check that it can be finished, and claim it.
import { configuredSource } from '../api/wiring/trackers.ts';
import { repairIfTakenBack } from '../effects/ticket/taken-back.ts';
import type { Entry } from '../model/entry.ts';
import { cancelled, failed, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Tracker } from '../model/ports/tracker.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { State, StopPoint } from '../model/state.ts';
import type { Board, Card, TicketType } from '../model/ticket.ts';
import type { ClaimPreview, RunView } from '../model/views.ts';
import { ticketRoles } from '../playbooks/catalogue.ts';
import { saveBoard } from '../store/board-snapshot.ts';
import { lastOf, type Journals } from '../store/journal-index.ts';
import { diskFailure } from '../support/files.ts';
import { oneLine } from '../support/text.ts';
import { branchName } from '../triage/branch-name.ts';
import { skipRules } from '../triage/eligibility.ts';
import { pickCard } from '../triage/pick.ts';
import { inboxHint, rank, type Skipped } from '../triage/rank.ts';
import { journalsBeforeClaiming } from './before-command.ts';
import { claimAndRun, previewOf, type Claim } from './claim.ts';
import { viewOf } from './journals.ts';
import { preflight, workingLists } from './preflight.ts';
import { historyOf, type Elsewhere } from './ranked-board.ts';
import { runSession } from './session.ts';

export interface StartOptions {
  pick?: string;
  type?: TicketType;
  /** `claim` for `triage`. */
  stopAfter?: StopPoint;
  /** Ids to pass over: a loop takes no ticket twice. */
  except?: readonly string[];
  beforeClaim?: Claim['beforeClaim'];
  /** With `shared`: runs as the owner of a ticket whose earlier owner fell silent. */
  beforeTakingUp?: (state: State) => Promise<void>;
  /** Asked once, before anything is changed. */
  confirm?: (preview: ClaimPreview) => Promise<boolean>;
}

export function start(project: Project, options: StartOptions = {}): Promise<Result<RunView>> {
  return startOrThrow(project, options).catch(diskFailure);
}

async function startOrThrow(project: Project, options: StartOptions): Promise<Result<RunView>> {
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const journals = await journalsBeforeClaiming(project, services);
  if (failed(journals)) return journals;
  const asking = await openQuestion(project, journals);
  if (asking) return asking;
  for (const entries of journals.readable) await seeToUnfinished(project, services, entries);

  const tracker = await services.tracker();
  return failed(tracker) ? tracker : claimNext(project, services, tracker, options);
}

/** Nothing new is claimed while one is open. */
export async function openQuestion(project: Project, { readable }: Journals): Promise<RunView | undefined> {
  const escalated = readable.find((entries) => lastOf(entries).to === 'escalated');
  if (!escalated) return undefined;
  notify(project.host, 'Nothing new is claimed while a question is open.');
  return { kind: 'ticket', ticket: await viewOf(project, escalated), gateFailed: false };
}

async function seeToUnfinished(project: Project, services: Services, entries: Entry[]): Promise<void> {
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
  const others = settings.shared
    ? await (
        await import('../store/remote/before-claiming.ts')
      ).beforeClaiming(project, services, board, options, !failed(base))
    : undefined;
  if (failed(others)) return others;
  if (others && 'kind' in others) return others;
  const choice = await choose(project, tracker, board, options.pick, others);
  if (failed(choice)) return choice;

  for (const card of choice.cards.filter(({ id }) => !options.except?.includes(id))) {
    if (failed(base)) return base;
    const preview = previewOf(card, base, options.type);
    const { id, title, branch } = preview;
    if (options.confirm && !(await options.confirm(preview))) return { kind: 'declined', preview };
    if (host.signal.aborted) return { ...cancelled(), fix: 'Nothing was claimed.' };
    const usual = branchName(id, title, []);
    if (branch !== usual)
      notify(host, `A branch ${usual} exists already and is left as it is. This work goes on ${branch}.`);

    await saveBoard(layout, { at: new Date().toISOString(), readWith: configuredSource(project), board });
    let hasBegun = false as boolean;
    const result = await claimAndRun(project, services, {
      tracker,
      board,
      card,
      lists,
      preview,
      baseCommit: base.commit,
      stopAfter: options.stopAfter,
      isRanked: options.pick === undefined,
      async beforeClaim(work, ticket) {
        hasBegun = true;
        await options.beforeClaim?.(work, ticket);
      },
    });
    const isLost = failed(result) && result.kind === 'busy' && !hasBegun;
    if (!isLost || options.pick !== undefined || options.confirm) return result;
    choice.skipped.push({ id, title, reason: 'someone else took it first' });
  }
  return {
    kind: 'nothing',
    message: [`No ticket is waiting on the board "${oneLine(board.name)}".`, inboxHint(board, settings)]
      .filter(Boolean)
      .join(' '),
    skipped: choice.skipped,
  };
}

/** The cards to try, best first. */
async function choose(
  project: Project,
  tracker: Tracker,
  board: Board,
  pick: string | undefined,
  elsewhere: ReadonlyMap<string, Elsewhere> | undefined,
): Promise<Result<{ cards: Card[]; skipped: Skipped[] }>> {
  const { settings, host } = project;
  if (pick !== undefined) {
    const card = pickCard(board, pick);
    if (failed(card)) return card;
    const reason = skipRules(board, settings.tracker)(card);
    if (reason !== undefined) notify(host, `Ticket ${card.id} is picked although ${reason}.`);
    return { cards: [card], skipped: [] };
  }
  const { spokenFor, takenBack } = await historyOf(project, board, tracker, elsewhere);
  for (const state of takenBack) await repair(project, tracker, state);
  const ranking = rank(board, settings, spokenFor);
  if (failed(ranking)) return ranking;
  const cards = ranking.ranked.map(({ card }) => card);
  if (cards.length > 0)
    for (const { reason } of board.unreadable) notify(host, `A ticket is skipped. ${reason}`);
  return { cards, skipped: ranking.skipped };
}

async function repair({ host }: Project, tracker: Tracker, state: State): Promise<void> {
  const result = await repairIfTakenBack(tracker, state);
  if (result !== undefined)
    notify(host, failed(result) ? `Ticket ${state.work.id} could not be repaired. ${result.cause}` : result);
}
