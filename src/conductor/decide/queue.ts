// The merge queue: which pull requests are in it, what keeps each from merging, which one merges next, and
// what follows once one is merged or closed.
import { labelName, isSameLabel, type LabelId } from '../../model/labels.ts';
import { oneLine } from '../../support/text.ts';
import { effectsOn, type Proposal, type Decision } from './decision.ts';
import { requestedReview } from './labels.ts';
import type { SubjectRecord, Ledger } from './ledger.ts';
import { noCi, type PullRequestStatus } from './pull-request-status.ts';
import { hoursSince, type PullSnapshot, type Snapshot } from './snapshot.ts';

interface Obstacle {
  why: string;
  /** The obstacle will go away without a person's help. */
  isTemporary?: boolean;
}

export const forkReason = 'It comes from a fork, and tflo never checks out or queues one.';
const checksPending = 'It waits for its checks.';

type QueueContext = Pick<Snapshot, 'settings' | 'forge'>;

/** Returns the pull request that this one is stacked on. */
export function parentOf({ base, ticket }: PullSnapshot, { forge }: QueueContext): PullSnapshot | undefined {
  return forge?.pulls.find((other) =>
    ticket?.parent === undefined
      ? other.state === 'open' && !other.isFork && other.branch === base
      : other.number === ticket.parent,
  );
}

/** Returns the first obstacle to a merge that applies whether or not the pull request is in the queue. */
export function findObstacle(status: PullRequestStatus, { settings }: QueueContext): Obstacle | undefined {
  const { pull, labels, details, checks, changesRequestedBy, unread } = status;
  const name = (id: LabelId) => labelName(id, settings.labels);
  const reviewLabel = requestedReview(labels);
  const obstacles: (Obstacle | false | undefined)[] = [
    pull.isFork && { why: forkReason },
    labels.blockingLabel && { why: `It is held by ${name(labels.blockingLabel)}.` },
    pull.isDraft && { why: 'It is a draft.' },
    pull.ticket?.isActive && { why: `Ticket ${pull.ticket.id} is being worked on.`, isTemporary: true },
    labels.has('needs-rework') && {
      why: `It has ${name('needs-rework')}${pull.ticket ? '' : ', which its author must address and remove'}.`,
      isTemporary: pull.ticket !== undefined,
    },
    reviewLabel && { why: `It waits for ${name(reviewLabel)}.`, isTemporary: true },
    changesRequestedBy.length > 0 && { why: `${oneLine(changesRequestedBy.join(', '))} asked for changes.` },
    checks === 'failed' && { why: 'Its checks have failed.' },
    checks === 'unknown' && { why: details.checksProblem ?? noCi },
    !status.isApproved && { why: 'It waits for a collaborator to approve its current head.' },
    unread[0] && {
      why: `No rework has read what ${oneLine(unread[0].by)} wrote with or after the approval. Run \`tflo rework ${pull.ticket?.id ?? ''}\`, or apply ${name('merge-ready')} afresh to merge it as it is.`,
    },
    Boolean(pull.ticket?.unreadMessages?.length) && {
      why: `No agent has read a message that came as the ticket ended. Run \`tflo rework ${pull.ticket?.id ?? ''}\`.`,
    },
    Boolean(pull.change?.conflicts?.files.length) && {
      why: 'It conflicts with its base.',
      isTemporary: true,
    },
    checks === 'pending' && { why: checksPending, isTemporary: true },
  ];
  return obstacles.find((obstacle): obstacle is Obstacle => Boolean(obstacle));
}

/** The pass calls this, and the merge job calls it again just before it merges. */
export function whyNotMerge(status: PullRequestStatus, context: QueueContext): Obstacle | undefined {
  const { pull, labels } = status;
  const mergeReadyName = labelName('merge-ready', context.settings.labels);
  const parent = pull.ticket?.parent ?? parentOf(pull, context)?.number;
  if (pull.state !== 'open') return { why: `It is ${pull.state}.` };
  if (!labels.counts('merge-ready')) return { why: `No collaborator has applied ${mergeReadyName}.` };
  if (!context.settings.merge)
    return { why: 'It is ready, but "conductor.merge" is off.', isTemporary: true };
  return (
    findObstacle(status, context) ??
    (parent === undefined ? undefined : { why: `It is stacked on #${parent}, which goes first.` }) ??
    forgeObstacle(status)
  );
}

/** A conflict is left to the merge job, which names the files. The forge's own queue enforces its rules. */
function forgeObstacle({ details, record, pull }: PullRequestStatus): Obstacle | undefined {
  const { mergeState, isQueued } = details;
  if (isQueued || record.handedOver?.head === pull.head) return undefined;
  if (mergeState?.kind === 'blocked') return { why: mergeState.why };
  return mergeState?.kind === 'unknown'
    ? { why: 'GitHub has not yet worked out whether it can be merged.', isTemporary: true }
    : undefined;
}

/** Orders the queue oldest first, but never puts a pull request before the one that it is stacked on. */
export function queueOf(statuses: readonly PullRequestStatus[], context: QueueContext): PullRequestStatus[] {
  const queued = statuses.filter(({ pull, labels }) => !pull.isFork && labels.counts('merge-ready'));
  const sortKeyOf = (pull: PullSnapshot, depth = 0): number => {
    const parent = depth < queued.length ? parentOf(pull, context) : undefined;
    return parent ? Math.max(pull.number, sortKeyOf(parent, depth + 1) + 1 / 1024) : pull.number;
  };
  return queued.toSorted((a, b) => sortKeyOf(a.pull) - sortKeyOf(b.pull));
}

/** The forge's merge queue needs a moment to show a new entry. */
const forgeQueueLagHours = 0.1;

const wasSentToForgeQueue = ({ record, pull }: PullRequestStatus) => record.handedOver?.head === pull.head;

/** How long an up-to-date pull request's checks may delay the update of those that are behind the base. */
const updateWaitHours = 1;

const isBehind = ({ details }: PullRequestStatus) => details.mergeState?.kind === 'behind';

function isAboutToMerge(status: PullRequestStatus, snapshot: Snapshot): boolean {
  const obstacle = whyNotMerge(status, snapshot);
  const isRecent = hoursSince(status.record.version?.seenAt ?? '', snapshot.now) < updateWaitHours;
  return obstacle ? obstacle.why === checksPending && isRecent : !status.record.setbacks || isRecent;
}

/** Chooses one pull request, skipping blocked ones. `candidates` are the queued ones that need nothing else. */
export function nextToMerge(
  queue: readonly PullRequestStatus[],
  candidates: readonly PullRequestStatus[],
  snapshot: Snapshot,
): PullRequestStatus | undefined {
  if (queue.some((each) => each.details.isQueued || wasSentToForgeQueue(each))) return undefined;
  // Updating a branch is wasted while another is about to merge, since it would be behind again at once.
  const isMergeImminent = candidates.some((each) => !isBehind(each) && isAboutToMerge(each, snapshot));
  const mergeable = candidates.filter(
    (each) => whyNotMerge(each, snapshot) === undefined && !(isMergeImminent && isBehind(each)),
  );
  return mergeable.toSorted((a, b) => (a.record.setbacks ?? 0) - (b.record.setbacks ?? 0))[0];
}

/** Handles a pull request in the forge's merge queue that may no longer merge, or that the queue has dropped. */
export function checkForgeQueue(status: PullRequestStatus, snapshot: Snapshot): Proposal {
  const { record, details } = status;
  const { head = '', at = '' } = record.handedOver ?? {};
  const { blockWithLabel, update, decide } = effectsOn(record.ref, snapshot);
  if (!wasSentToForgeQueue(status)) return undefined;
  const obstacle = whyNotMerge(status, { ...snapshot, settings: { ...snapshot.settings, merge: true } });
  if (obstacle && obstacle.why !== checksPending) {
    const effects = [{ kind: 'dequeue', on: record.ref } as const, update({ handedOver: undefined })];
    return decide("Take it out of GitHub's merge queue", obstacle.why, ...effects);
  }
  if (details.isQueued || hoursSince(at, snapshot.now) < forgeQueueLagHours) return undefined;
  const why = "GitHub's merge queue did not merge it.";
  const effects = blockWithLabel('needs-human', `ejected ${head} ${at}`, why);
  return decide('Hold it', why, ...effects, update({ handedOver: undefined }));
}

/** Tells a person, once, when nothing in the queue can merge without help. */
export function reportBlockedQueue(
  queue: readonly PullRequestStatus[],
  ledger: Ledger,
  snapshot: Snapshot,
): Decision | undefined {
  const obstacles = queue.map((each) => whyNotMerge(each, snapshot));
  // A pull request with a stale label is about to leave the queue, and gets its own comment.
  const canProgress =
    queue.some(({ record, isLabelStale, isApproved }) => record.run ?? (isLabelStale && !isApproved)) ||
    obstacles.some((each) => !each || each.isTemporary);
  if (queue.length === 0 || canProgress) return undefined;
  const pullNumbers = queue.map(({ pull }) => pull.number);
  // Do not report again if all of these were in the last report.
  if (pullNumbers.every((number) => ledger.blockedQueue?.includes(number))) return undefined;
  const reason = `Nothing in the merge queue can merge. ${pullNumbers.map((number, index) => `#${number}: ${obstacles[index]?.why ?? ''}`).join(' ')}`;
  const updatedAt = queue.map(({ pull }) => pull.updatedAt).sort();
  const key = `queue ${pullNumbers.join()} ${updatedAt.at(-1) ?? ''}`;
  const message = { key, channel: 'engineering', text: reason, isEscalation: true } as const;
  const post = { kind: 'post', message } as const;
  return { action: 'Escalate', reason, effects: [post, { kind: 'queue-blocked', pulls: pullNumbers }] };
}

/** Returns `over` once the ledger can forget the pull request. `fate` is its ending, as the journal has it. */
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
  const isBaseOfAnother =
    snapshot.forge?.pulls.some((other) => other.state === 'open' && other.base === pull.branch) ||
    Object.values(ledger.items).some(({ run }) => run?.stackOn === pull.number);
  if (isBaseOfAnother) return undefined;
  const { branch, head: commit } = pull;
  const effect = { kind: 'delete-branch', ticket: ticket.id, branch, commit } as const;
  return decide(`Delete the branch ${branch}`, 'It is merged.', effect, markDone('cleaned'));
}
