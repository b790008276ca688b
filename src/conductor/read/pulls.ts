// Reads the pull requests for a snapshot, and finds the ticket that each was opened for.
import { isPoint } from '../../effects/pull-request/feedback.ts';
import { bodyForHead } from '../../effects/pull-request/outdated-proof.ts';
import { anyTicketId } from '../../integrations/providers.ts';
import { failed, type Result } from '../../model/failure.ts';
import { labelIdOf, labelName } from '../../model/labels.ts';
import type { Pull, PullDetails, Pulls } from '../../model/ports/pulls.ts';
import { findPublishedPull, type Published } from '../../model/published.ts';
import { isActive } from '../../model/run.ts';
import { mapConcurrently } from '../../support/collections.ts';
import { commentKey, unreadMessages } from '../../triage/comments.ts';
import { journalReader } from '../access.ts';
import { keyOf } from '../decide/ledger.ts';
import { pullRef, type PullSnapshot, type TicketSnapshot } from '../decide/snapshot.ts';
import type { ConductorContext } from '../ledger-store.ts';
import { fetchTip, readChange } from './change.ts';
import { readConflicts } from './conflicts.ts';
import { readsAtOnce, type ReadContext } from './context.ts';

/** Anyone can name a branch after a ticket, so its journal must confirm that tflo opened the pull request. */
export async function findOpeningRun(
  journal: ReadContext['journal'],
  { number, branch }: Pull,
): Promise<Result<Published | undefined>> {
  // The `titles.branch` pattern may put the id anywhere, and may have changed since.
  const ids = branch.match(new RegExp(`(?<=^|[/_-])(?:flow-\\d+|${anyTicketId()})(?=$|[/_-])`, 'g'));
  for (const id of new Set(ids)) {
    const found = await journal(id);
    if (failed(found)) return found;
    const published = findPublishedPull(found.entries);
    if (published?.isCurrent && published.pull.number === number && published.branch === branch)
      return published;
  }
  return undefined;
}

export async function readOpeningRun({ project, services }: ConductorContext, pull: Pull) {
  const journal = await journalReader(project, services);
  return failed(journal) ? journal : findOpeningRun(journal, pull);
}

function ticketOf({ state, last, reworks, stackedOn }: Published): TicketSnapshot {
  const { id, rework } = state.work;
  return {
    id,
    isActive: isActive(last),
    isUnproven: state.isUnproven,
    reworks,
    handled: rework?.handled ?? [],
    unreadMessages: unreadMessages(last).map(commentKey),
    firstHead: rework ? undefined : state.commit,
    parent: stackedOn?.pull,
    fate: last.fate,
  };
}

export function pullReader(reading: ReadContext, pulls: Pulls): (pull: Pull) => Promise<PullSnapshot> {
  const { services, ledger } = reading;
  const names = services.settings.conductor.labels;
  const tips = new Map<string, Promise<Result<string>>>();
  const tipOf = (branch: string) => {
    const tip = tips.get(branch) ?? fetchTip(services.repository, branch);
    tips.set(branch, tip);
    return tip;
  };

  return async (pull) => {
    const key = keyOf(pullRef(pull));
    const record = ledger.items[key];
    const published = await findOpeningRun(reading.journal, pull);
    if (failed(published)) reading.reportUnreadable(published, key);
    if (failed(published)) return pull;
    const pullWithTicket = { ...pull, ticket: published && ticketOf(published) };
    const isManaged =
      published ?? record?.run ?? record?.handedOver ?? pull.labels.some((name) => labelIdOf(name, names));
    if (pull.state !== 'open' || !isManaged) return pullWithTicket;

    const stackBase = published?.stackedOn && published.state.work.baseCommit;
    const [details, change] = await Promise.all([
      pulls.details(pull, labelName('merge-ready', names)),
      pull.isFork ? undefined : readChange(services, pull, { known: record?.version, stackBase, tipOf }),
    ]);
    for (const result of [details, change]) if (failed(result)) reading.reportUnreadable(result, key);
    if (failed(details) || failed(change)) return pullWithTicket;
    const posts = await readNewPosts(pulls, pullWithTicket, details);
    const conflicts = await readConflicts(reading, pull, { published, known: record?.version, tipOf });
    for (const result of [posts, conflicts]) if (failed(result)) reading.reportUnreadable(result, key);
    if (failed(posts) || failed(conflicts)) return pullWithTicket;
    return {
      ...pullWithTicket,
      details,
      change: change && { ...change, ...(conflicts && { conflicts }) },
      posts,
      isNoticeDue: await isNoticeDue(reading, pullWithTicket),
    };
  };
}

async function readNewPosts(
  pulls: Pulls,
  pull: PullSnapshot,
  { reviews, checks, mergeState }: PullDetails,
): Promise<Result<PullSnapshot['posts']>> {
  const { ticket } = pull;
  // Only a pull request that has the approving label has a `mergeState`.
  const mayBeApproved =
    mergeState !== undefined || reviews.some((each) => each.approves && each.isByCollaborator);
  if (!ticket || !mayBeApproved || checks.some(({ status }) => status === 'failed')) return undefined;
  const feedback = await pulls.feedback(pull);
  if (failed(feedback)) return feedback;
  return feedback
    .filter((each) => each.kind !== 'check' && isPoint(each) && !ticket.handled.includes(each.id))
    .map(({ id, by, at }) => ({ id, by, at }));
}

/** Whether the description is wrong about the head being the proven commit, and can be corrected now. */
async function isNoticeDue({ journal }: ReadContext, pull: PullSnapshot): Promise<boolean> {
  if (pull.isFork || bodyForHead(pull) === pull.body) return false;
  // A running rework may be about to write the description, and of two edits GitHub keeps only the last.
  const found = pull.ticket && (await journal(pull.ticket.id));
  return !failed(found) && !found?.isOwned;
}

/** Reads the open pull requests, and closed ones that are in the ledger, stacked on, or for `ticketIds`. */
export async function readPulls(
  reading: ReadContext,
  pulls: Pulls,
  ticketIds: readonly string[],
): Promise<Result<PullSnapshot[]>> {
  const listed = await pulls.list();
  if (failed(listed)) return listed;
  const read = pullReader(reading, pulls);
  const open = await mapConcurrently(readsAtOnce, listed, read);

  const numbersInLedger = Object.values(reading.ledger.items).flatMap(({ ref }) =>
    ref.kind === 'pull' ? Number(ref.id) : [],
  );
  const awaited = await mapConcurrently(readsAtOnce, ticketIds, async (id) => {
    const journal = await reading.journal(id);
    const published = failed(journal) ? undefined : findPublishedPull(journal.entries);
    return published?.isCurrent && !published.last.fate ? published.pull.number : undefined;
  });
  const wanted = new Set([...numbersInLedger, ...open.map(({ ticket }) => ticket?.parent), ...awaited]);
  for (const { number } of listed) wanted.delete(number);
  const unlistedNumbers = [...wanted].filter((number) => number !== undefined);
  const unlistedPulls = await mapConcurrently(readsAtOnce, unlistedNumbers, async (number) => {
    const pull = await pulls.get(number);
    if (!failed(pull)) return [await read(pull)];
    if (pull.kind !== 'missing') reading.reportUnreadable(pull, keyOf({ kind: 'pull', id: String(number) }));
    return [];
  });
  return [...open, ...unlistedPulls.flat()];
}
