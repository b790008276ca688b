// Decides which pull request merges next, and what follows once one is merged or closed.
import { isSameLabel } from '../../model/labels.ts';
import { effectsOn, type Proposal, type Decision } from './decision.ts';
import type { SubjectRecord, Ledger } from './ledger.ts';
import type { PullRequestStatus } from './pull-request-status.ts';
import { checksPending, whyNotMerge } from './queue.ts';
import { hoursSince, type PullSnapshot, type Snapshot } from './snapshot.ts';

/** The forge's merge queue needs a moment to show a new entry. */
const handOverHours = 0.1;

const isHandedOver = ({ record, pull }: PullRequestStatus) => record.handedOver?.head === pull.head;

/** How long an up-to-date pull request's checks may delay the update of those that are behind the base. */
const updateWaitHours = 1;

const isBehind = ({ details }: PullRequestStatus) => details.mergeState?.kind === 'behind';

function isAboutToMerge(status: PullRequestStatus, snapshot: Snapshot): boolean {
  const obstacle = whyNotMerge(status, snapshot);
  const isRecent = hoursSince(status.record.version?.seenAt ?? '', snapshot.now) < updateWaitHours;
  return obstacle ? obstacle.why === checksPending && isRecent : !status.record.setbacks || isRecent;
}

/** Chooses one pull request, skipping blocked ones. `free` are those in the queue that need nothing else. */
export function nextToMerge(
  queue: readonly PullRequestStatus[],
  free: readonly PullRequestStatus[],
  snapshot: Snapshot,
): PullRequestStatus | undefined {
  if (queue.some((each) => each.details.isQueued || isHandedOver(each))) return undefined;
  // Updating a branch is wasted while another is about to merge, since it would be behind again at once.
  const isAnyAhead = free.some((each) => !isBehind(each) && isAboutToMerge(each, snapshot));
  const fit = free.filter(
    (each) => whyNotMerge(each, snapshot) === undefined && !(isAnyAhead && isBehind(each)),
  );
  return fit.toSorted((a, b) => (a.record.setbacks ?? 0) - (b.record.setbacks ?? 0))[0];
}

/** Handles a pull request in the forge's merge queue that may no longer merge, or that the queue has dropped. */
export function checkForgeQueue(status: PullRequestStatus, snapshot: Snapshot): Proposal {
  const { record, details } = status;
  const { head = '', at = '' } = record.handedOver ?? {};
  const { hold, update, decide } = effectsOn(record.ref, snapshot);
  if (!isHandedOver(status)) return undefined;
  const obstacle = whyNotMerge(status, { ...snapshot, settings: { ...snapshot.settings, merge: true } });
  if (obstacle && obstacle.why !== checksPending) {
    const effects = [{ kind: 'dequeue', on: record.ref } as const, update({ handedOver: undefined })];
    return decide("Take it out of GitHub's merge queue", obstacle.why, ...effects);
  }
  if (details.isQueued || hoursSince(at, snapshot.now) < handOverHours) return undefined;
  const why = "GitHub's merge queue did not merge it.";
  const effects = hold('needs-human', `ejected ${head} ${at}`, why);
  return decide('Hold it', why, ...effects, update({ handedOver: undefined }));
}

/** Tells a person, once, when nothing in the queue can merge without help. */
export function blockedQueue(
  queue: readonly PullRequestStatus[],
  ledger: Ledger,
  snapshot: Snapshot,
): Decision | undefined {
  const obstacles = queue.map((each) => whyNotMerge(each, snapshot));
  // A pull request with a stale label is about to leave the queue, and gets its own comment.
  const isMoving =
    queue.some(({ record, isLabelStale, isApproved }) => record.run ?? (isLabelStale && !isApproved)) ||
    obstacles.some((each) => !each || each.isTemporary);
  if (queue.length === 0 || isMoving) return undefined;
  const pulls = queue.map(({ pull }) => pull.number);
  // Do not report again if all of these were in the last report.
  if (pulls.every((number) => ledger.blockedQueue?.includes(number))) return undefined;
  const reason = `Nothing in the merge queue can merge. ${pulls.map((number, index) => `#${number}: ${obstacles[index]?.why ?? ''}`).join(' ')}`;
  const updatedAt = queue.map(({ pull }) => pull.updatedAt).sort();
  const key = `queue ${pulls.join()} ${updatedAt.at(-1) ?? ''}`;
  return {
    action: 'Escalate',
    reason,
    effects: [
      { kind: 'post', message: { key, channel: 'engineering', text: reason, isEscalation: true } },
      { kind: 'queue-blocked', pulls },
    ],
  };
}

/** Returns `over` when nothing is left to do, and the ledger can forget the pull request. */
export function afterClosing(
  pull: PullSnapshot & { state: 'merged' | 'closed' },
  record: SubjectRecord,
  ledger: Ledger,
  snapshot: Snapshot,
): Proposal | 'over' {
  const { ticket, state } = pull;
  const { name, remove, post, markDone, decide } = effectsOn(record.ref, snapshot);
  // If the pull request were reopened after the ledger forgot it, tflo's label would pass for a person's.
  if (state === 'closed' && pull.labels.some((each) => isSameLabel(each, name('merge-ready'))))
    return decide(`Remove ${name('merge-ready')}`, 'It was closed.', remove('merge-ready'));
  if (!ticket) return 'over';
  if (ticket.isActive && !ticket.fate)
    return { waits: `It was ${state}, but ticket ${ticket.id} is still being worked on.` };
  if (ticket.fate !== state || ticket.isActive || !record.told.includes(state))
    return decide(
      state === 'merged' ? `Finish ticket ${ticket.id}` : `Tell ticket ${ticket.id}`,
      `It was ${state}.`,
      { kind: 'settle', ticket: ticket.id, fate: state },
      state === 'merged' && { kind: 'part-merged', id: ticket.id },
      post(state, `${state}.`),
      markDone(state),
    );
  if (state === 'closed' || record.told.includes('cleaned')) return 'over';
  // GitHub closes a pull request whose base is deleted.
  const isStackedOn =
    snapshot.forge?.pulls.some((other) => other.state === 'open' && other.base === pull.branch) ||
    Object.values(ledger.items).some(({ run }) => run?.stackOn === pull.number);
  if (isStackedOn) return undefined;
  const effect = {
    kind: 'delete-branch',
    ticket: ticket.id,
    branch: pull.branch,
    commit: pull.head,
  } as const;
  return decide(`Delete the branch ${pull.branch}`, 'It is merged.', effect, markDone('cleaned'));
}
