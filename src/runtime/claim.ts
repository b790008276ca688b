// Claims one ticket from the board and runs it. `claimAndDrive` has the whole sequence, in order.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { readStoredTicket, ticketFile } from '../effects/ticket/read.ts';
import { listBeforeRevert } from '../effects/ticket/reverted-status.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Tracker } from '../model/ports/tracker.ts';
import type { Project } from '../model/project.ts';
import { isActive } from '../model/run.ts';
import type { Services } from '../model/services.ts';
import type { RunSpec, State, StopPoint } from '../model/state.ts';
import { editableText, localSource, type Board, type Ticket, type TicketSummary } from '../model/ticket.ts';
import type { ClaimPreview, RunView } from '../model/views.ts';
import { playbookFor, withApprovalIfWanted } from '../playbooks/catalogue.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { readJournal } from '../store/journal.ts';
import { move } from '../support/files.ts';
import { once } from '../support/memoize.ts';
import { newRandomId } from '../support/process-tags.ts';
import { digest } from '../support/text.ts';
import { branchName } from '../triage/branch-name.ts';
import { withoutLaterTicks } from '../triage/criteria.ts';
import { isSamePerson } from '../triage/eligibility.ts';
import { detectType } from '../triage/ticket-type.ts';
import { explainRefusal } from '../workflow/refusal.ts';
import { statusCommentKey } from '../workflow/ticket-comments.ts';
import { recoverJournal, type HeldTicket } from './owner.ts';
import type { Base, WorkingLists } from './preflight.ts';
import { driveTicket, holdTicket, releaseAfter, type DriveResult } from './session.ts';
import { isRunOfTicket, isStillTooVague } from './skip-tickets.ts';

export interface ClaimRequest {
  tracker: Tracker;
  board: Board;
  /** The ticket as the board listed it. */
  listed: TicketSummary;
  lists: WorkingLists;
  preview: ClaimPreview;
  baseCommit: string;
  /** The user's own commits, from which `tflo backfill` continues. */
  adopted?: RunSpec['adopted'];
  stopAfter?: StopPoint;
  approvePlan?: boolean;
  /** False if a person named the ticket. */
  wasChosenByRank?: boolean;
  /** Set if the conductor claims the ticket. `textDigest` is a digest of the ticket's text as the pass read it. */
  job?: { claimId: string; textDigest?: string } & Pick<RunSpec, 'stackedOn' | 'isTestsOnly'>;
  /** Lets the caller save files that must exist before the first entry does. */
  beforeClaim?: (run: RunSpec, ticket: Ticket) => Promise<void>;
}

/** A `busy` failure means that someone else took the ticket first, and that nothing was changed. */
export async function claimAndRun(
  project: Project,
  services: Services,
  request: ClaimRequest,
): Promise<Result<RunView>> {
  const held = await holdTicket(project, services, request.listed.id);
  return failed(held) ? held : releaseAfter(held, claimAndDrive(held, request));
}

async function claimAndDrive(held: HeldTicket, request: ClaimRequest): Promise<Result<DriveResult>> {
  const { project, id, claim } = held;
  const { layout, host } = project;
  const { tracker, board, listed, job } = request;
  // The board was read before the lock was taken, so the ticket is read again, once.
  const readTicket = once(() => tracker.ticket(listed.key));

  // 1. Refuse if the newest journal on any machine shows that the ticket is taken. Otherwise import it.
  const newestState = await claim.newestState();
  if (failed(newestState)) return newestState;
  const problem =
    (newestState && (await refuseIfTaken(request, newestState, readTicket))) ?? (await claim.importNewest());
  if (problem) return problem;

  // 2. Refuse if the ticket has changed on the board, or if the local journal shows that it is taken.
  const [rereadTicket, journal] = await Promise.all([readTicket(), readJournal(layout.journal(id))]);
  if (failed(journal)) return journal;
  const ticket = requireUnchanged(listed, rereadTicket);
  if (failed(ticket)) return ticket;
  const localState = journal.entries.at(-1)?.state;
  const takenFailure = localState && (await refuseIfTaken(request, localState, readTicket));
  if (takenFailure) return takenFailure;

  // 3. Recover the journal of any earlier run.
  if (localState && !isSameTicket(localState, board, ticket)) await archiveTicketFolder(project, id);
  const owner = await recoverJournal(held);
  if (failed(owner)) return owner;
  const previousState = owner.last()?.state;

  // 4. Describe the new run, and save its files.
  const run = newRunSpec(project, request, ticket, await claim.services.repository.currentBranch());
  const staleJobFailure = job && refuseStaleJob(job, previousState, ticket);
  if (staleJobFailure) return staleJobFailure;
  if (previousState?.outcome?.kind === 'pull-request' && !job)
    notify(
      host,
      `Ticket ${id} already has a pull request, ${previousState.outcome.url}. This round will open another.`,
    );
  const artifacts = artifactsIn(layout.ticket(id));
  const previousTicket = previousState && (await readStoredTicket({ artifacts }));
  if (previousState) await artifacts.setRoundAside(previousState.round);
  await artifacts.writeJson(ticketFile, withoutLaterTicks(ticket, previousTicket));
  await request.beforeClaim?.(run, ticket);

  // 5. Write the first entry, and run the effects that it asks for.
  const entry = await owner.record({ type: 'claim', work: run, stopAfter: request.stopAfter });
  return failed(entry) ? entry : driveTicket(held, owner);
}

/** Refuses an active ticket. It also refuses one that tflo chose, if it has since been finished or found too vague. */
async function refuseIfTaken(
  { board, listed, wasChosenByRank }: ClaimRequest,
  state: State,
  readTicket: () => Promise<Result<Ticket>>,
): Promise<Result> {
  if (isActive(state)) return { ...explainRefusal(state, { type: 'claim' }), kind: 'busy' };
  const ticket = wasChosenByRank && isRunOfTicket(state, board, listed) ? await readTicket() : undefined;
  return ticket && !failed(ticket) && (isStillTooVague(state, ticket) || listBeforeRevert(ticket, state))
    ? failure('busy', `Someone else dealt with ticket ${listed.id} just now.`, 'Try again.')
    : undefined;
}

function requireUnchanged(listed: TicketSummary, ticket: Result<Ticket>): Result<Ticket> {
  if (failed(ticket) && ticket.kind !== 'missing') return ticket;
  if (failed(ticket) || ticket.closed || ticket.listId !== listed.listId)
    return failure(
      'busy',
      `Ticket ${listed.id} was moved just now, so someone else may have taken it.`,
      'Try again.',
    );
  return ticket.isUnvouched && !listed.isUnvouched
    ? failure('busy', `An outsider changed ticket ${listed.id} just now.`, 'Read it, then label it again.')
    : ticket;
}

/** Refuses a conductor's job that has already run, or whose ticket was edited after the pass read it. */
export function refuseStaleJob(
  job: NonNullable<ClaimRequest['job']>,
  previous: State | undefined,
  ticket?: Ticket,
): Result {
  const refuse = (change: string) =>
    failure('busy', `${change} after the conductor last checked.`, 'The next pass decides again.');
  if (previous?.work.marker === job.claimId) return refuse('Another process has run it');
  const wasEdited = ticket && job.textDigest !== undefined && job.textDigest !== digest(editableText(ticket));
  return wasEdited ? refuse('It was edited') : undefined;
}

/** A new local ticket can reuse an old one's number, so its title or a comment by tflo must match as well. */
function isSameTicket(lastState: State, board: Board, ticket: Ticket): boolean {
  const isRecognised =
    lastState.work.title === ticket.title ||
    ticket.comments.some((comment) => comment.marker === statusCommentKey);
  return isRunOfTicket(lastState, board, ticket) && (board.source !== localSource || isRecognised);
}

async function archiveTicketFolder({ layout, host }: Project, id: string): Promise<void> {
  const target = path.join(layout.archive, `${id}-${Date.now()}`);
  await mkdir(layout.archive, { recursive: true });
  await move(layout.ticket(id), target);
  notify(host, `An earlier, different ticket had the number ${id}. Its files are now in ${target}.`);
}

function newRunSpec(
  { settings }: Project,
  { board, lists, preview, baseCommit, adopted, job, approvePlan }: ClaimRequest,
  ticket: Ticket,
  claimedFromBranch: string | undefined,
): RunSpec {
  const { listId } = ticket;
  const previousList = board.lists.find(({ id }) => id === listId) ?? {
    id: listId,
    name: listId,
    archived: false,
  };
  return {
    kind: 'ticket',
    ...preview,
    title: ticket.title,
    // `card` is the stored key for the ticket's place on its tracker, and `marker` for the claim id.
    card: {
      source: board.source,
      key: ticket.key,
      lists: { previous: previousList, ...lists },
      me: { id: board.me.id, name: board.me.name },
      wasAssigned: ticket.assignees.some((person) => isSamePerson(person, board.me)),
    },
    baseCommit,
    claimedFromBranch,
    adopted,
    marker: job?.claimId ?? newRandomId(),
    playbook: withApprovalIfWanted(playbookFor(settings, preview.type, ticket.labels), settings, approvePlan),
    stackedOn: job?.stackedOn,
    isTestsOnly: job?.isTestsOnly,
  };
}

/** What the user is shown, and may be asked to confirm, before the claim. */
export function previewOf(
  { settings }: Pick<Project, 'settings'>,
  listed: TicketSummary,
  base: Pick<Base, 'branch' | 'branches'>,
  type = detectType(listed),
): ClaimPreview {
  const { id, title, url } = listed;
  const branch = branchName(settings.titles.branch, { id, title, type }, base.branches);
  return { id, title, url, type, branch, base: base.branch };
}
