// Claiming one chosen card: the lock, a last look at the card, and the journal's first line.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { storedTicket, ticketFile } from '../effects/ticket/read.ts';
import { takenBackFrom } from '../effects/ticket/taken-back.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Tracker } from '../model/ports/tracker.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { State, StopPoint, RunSpec } from '../model/state.ts';
import { localSource, type Board, type BoardList, type Card, type Ticket } from '../model/ticket.ts';
import type { ClaimPreview, RunView } from '../model/views.ts';
import { isActive } from '../model/work.ts';
import { playbookFor } from '../playbooks/catalogue.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { readJournal } from '../store/journal.ts';
import { move } from '../support/files.ts';
import { newMarker } from '../support/markers.ts';
import { once } from '../support/once.ts';
import { branchName } from '../triage/branch-name.ts';
import { withoutLaterTicks } from '../triage/criteria.ts';
import { isSamePerson } from '../triage/eligibility.ts';
import { detectType } from '../triage/ticket-type.ts';
import { refusal } from '../workflow/refusal.ts';
import { statusMarker } from '../workflow/ticket-comments.ts';
import type { Owner } from './owner.ts';
import type { Base } from './preflight.ts';
import { isSameCard, isStillTooVague } from './ranked-board.ts';
import { runSession } from './session.ts';

export interface Claim {
  tracker: Tracker;
  board: Board;
  card: Card;
  lists: { doing: BoardList; review: BoardList };
  preview: ClaimPreview;
  baseCommit: string;
  adopted?: RunSpec['adopted'];
  stopAfter?: StopPoint;
  /** The ranking chose it, and nobody by name. So it is not taken if it has been dealt with since. */
  isRanked?: boolean;
  /** Runs as the ticket's owner, before anything is changed. A failure refuses the claim. */
  amend?: (work: RunSpec, ticket: Ticket, last: State | undefined) => Result<RunSpec>;
  /** Runs as the ticket's owner, just before the journal's first line. */
  beforeClaim?: (work: RunSpec, ticket: Ticket) => Promise<void>;
}

export function previewOf(
  card: Card,
  base: Pick<Base, 'branch' | 'branches'>,
  type = detectType(card),
): ClaimPreview {
  const { id, title, url } = card;
  return { id, title, url, type, branch: branchName(id, title, base.branches), base: base.branch };
}

/** A `busy` failure means that someone else got to the card first, and nothing was changed. */
export function claimAndRun(project: Project, services: Services, claim: Claim): Promise<Result<RunView>> {
  const { layout } = project;
  const { card, tracker } = claim;
  // Read under the lock, since the board was read before it.
  const readTicket = once(() => tracker.ticket(card.key));

  async function accepts(last: State): Promise<Result> {
    if (isActive(last)) return { ...refusal(last, { type: 'claim' }), kind: 'busy' };
    const ticket = claim.isRanked && isSameCard(last, claim.board, card) ? await readTicket() : undefined;
    const isDealtWith =
      ticket && !failed(ticket) && (isStillTooVague(last, ticket) || takenBackFrom(ticket, last));
    return isDealtWith
      ? failure('busy', `Someone else dealt with ticket ${card.id} just now.`, 'Try again.')
      : undefined;
  }

  async function beforeReading(): Promise<Result> {
    const [ticket, journal] = await Promise.all([readTicket(), readJournal(layout.journal(card.id))]);
    if (failed(journal)) return journal;
    if (failed(ticket) && ticket.kind !== 'missing') return ticket;
    if (failed(ticket) || ticket.closed || ticket.listId !== card.listId) {
      return failure(
        'busy',
        `Ticket ${card.id} was moved just now, so someone else may have taken it.`,
        'Try again.',
      );
    }
    if (ticket.isUnvouched && !card.isUnvouched)
      return failure(
        'busy',
        `An outsider changed ticket ${card.id} just now.`,
        'Read it, then label it again.',
      );
    const last = journal.entries.at(-1)?.state;
    if (!last) return undefined;
    const refused = await accepts(last);
    if (refused) return refused;
    if (!isSameTicket(last, claim.board, ticket)) await archive(project, card.id);
    return undefined;
  }

  async function begin(owner: Owner) {
    const ticket = await readTicket();
    if (failed(ticket)) return ticket;
    const artifacts = artifactsIn(layout.ticket(card.id));
    const last = owner.last();
    const usual = workOf(project, claim, ticket, await services.repository.currentBranch());
    const work = claim.amend ? claim.amend(usual, ticket, last?.state) : usual;
    if (failed(work)) return work;
    const earlier = last?.state.outcome;
    if (earlier?.kind === 'pull-request' && !claim.amend)
      notify(
        project.host,
        `Ticket ${card.id} already has a pull request, ${earlier.url}. This round will open another.`,
      );
    const stored = last && (await storedTicket({ artifacts }));
    if (last) await artifacts.setRoundAside(last.state.round);
    await artifacts.writeJson(ticketFile, withoutLaterTicks(ticket, stored));
    await claim.beforeClaim?.(work, ticket);
    return owner.record({ type: 'claim', work, stopAfter: claim.stopAfter });
  }

  return runSession(project, services, card.id, { accepts, beforeReading, begin });
}

/** A local ticket has only its number, which a new file can reuse, so its title or tflo's comment must agree too. */
function isSameTicket(last: State, board: Board, ticket: Ticket): boolean {
  const isRecognised =
    last.work.title === ticket.title || ticket.comments.some(({ marker }) => marker === statusMarker);
  return isSameCard(last, board, ticket) && (board.source !== localSource || isRecognised);
}

async function archive({ layout, host }: Project, id: string): Promise<void> {
  const target = path.join(layout.archive, `${id}-${Date.now()}`);
  await mkdir(layout.archive, { recursive: true });
  await move(layout.ticket(id), target);
  notify(host, `An earlier, different ticket had the number ${id}. Its files are now in ${target}.`);
}

function workOf(
  { settings }: Project,
  { board, lists, preview, baseCommit, adopted }: Claim,
  ticket: Ticket,
  claimedFromBranch: string | undefined,
): RunSpec {
  const previous = board.lists.find(({ id }) => id === ticket.listId) ?? {
    id: ticket.listId,
    name: ticket.listId,
    archived: false,
  };
  return {
    kind: 'ticket',
    ...preview,
    title: ticket.title,
    card: {
      source: board.source,
      key: ticket.key,
      lists: { previous, ...lists },
      me: { id: board.me.id, name: board.me.name },
      wasAssigned: ticket.assignees.some((person) => isSamePerson(person, board.me)),
    },
    baseCommit,
    claimedFromBranch,
    adopted,
    marker: newMarker(),
    playbook: playbookFor(settings, preview.type, ticket.labels),
  };
}
