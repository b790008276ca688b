// The merge queue: which pull requests are in it, in what order, and what keeps each from merging.
import { labelName, type LabelId } from '../../model/labels.ts';
import { oneLine } from '../../support/text.ts';
import { requestedReview } from './labels.ts';
import { noCi, type PullRequestStatus } from './pull-request-status.ts';
import type { PullSnapshot, Snapshot } from './snapshot.ts';

export interface Obstacle {
  why: string;
  /** The obstacle will go away without a person's help. */
  isTemporary?: boolean;
}

export const fromFork = 'It comes from a fork, and tflo never checks out or queues one.';
export const checksPending = 'It waits for its checks.';

type QueueContext = Pick<Snapshot, 'settings' | 'forge'>;

/** Returns the pull request that this one is stacked on. */
export function parentOf(
  { base, ticket }: PullSnapshot,
  { forge }: Pick<Snapshot, 'forge'>,
): PullSnapshot | undefined {
  return forge?.pulls.find((other) =>
    ticket?.parent === undefined
      ? other.state === 'open' && !other.isFork && other.branch === base
      : other.number === ticket.parent,
  );
}

/** Returns the first obstacle to a merge that applies whether or not the pull request is in the queue. */
export function findObstacle(status: PullRequestStatus, { settings }: QueueContext): Obstacle | undefined {
  const { pull, labels, details, checks, changesRequestedBy } = status;
  const name = (id: LabelId) => labelName(id, settings.labels);
  const asked = requestedReview(labels);
  const obstacles: (Obstacle | false | undefined)[] = [
    pull.isFork && { why: fromFork },
    labels.hold && { why: `It is held by ${name(labels.hold)}.` },
    pull.isDraft && { why: 'It is a draft.' },
    pull.ticket?.isActive && { why: `Ticket ${pull.ticket.id} is being worked on.`, isTemporary: true },
    labels.has('needs-rework') && {
      why: `It has ${name('needs-rework')}${pull.ticket ? '' : ', which its author must address and remove'}.`,
      isTemporary: pull.ticket !== undefined,
    },
    asked && { why: `It waits for ${name(asked)}.`, isTemporary: true },
    changesRequestedBy.length > 0 && { why: `${oneLine(changesRequestedBy.join(', '))} asked for changes.` },
    checks === 'failed' && { why: 'Its checks have failed.' },
    checks === 'unknown' && { why: details.checksProblem ?? noCi },
    !status.isApproved && { why: 'It waits for a collaborator to approve its current head.' },
    checks === 'pending' && { why: checksPending, isTemporary: true },
  ];
  return obstacles.find((obstacle): obstacle is Obstacle => Boolean(obstacle));
}

/** The pass calls this, and the merge job calls it again just before it merges. */
export function whyNotMerge(status: PullRequestStatus, queueContext: QueueContext): Obstacle | undefined {
  const { pull, labels } = status;
  const ready = labelName('merge-ready', queueContext.settings.labels);
  const parent = pull.ticket?.parent ?? parentOf(pull, queueContext)?.number;
  if (pull.state !== 'open') return { why: `It is ${pull.state}.` };
  if (!labels.counts('merge-ready')) return { why: `No collaborator has applied ${ready}.` };
  if (!queueContext.settings.merge)
    return { why: 'It is ready, but "conductor.merge" is off.', isTemporary: true };
  return (
    findObstacle(status, queueContext) ??
    (parent === undefined ? undefined : { why: `It is stacked on #${parent}, which goes first.` }) ??
    forgeObstacle(status)
  );
}

/**
 * A conflict is left to the merge job, which names the files. The forge's own queue enforces its rules
 * itself.
 */
function forgeObstacle({ details, record, pull }: PullRequestStatus): Obstacle | undefined {
  const { mergeState, isQueued } = details;
  if (isQueued || record.handedOver?.head === pull.head) return undefined;
  if (mergeState?.kind === 'blocked') return { why: mergeState.why };
  return mergeState?.kind === 'unknown'
    ? { why: 'GitHub has not yet worked out whether it can be merged.', isTemporary: true }
    : undefined;
}

/** Orders the queue oldest first, but never puts a pull request before the one that it is stacked on. */
export function queueOf(
  statuses: readonly PullRequestStatus[],
  queueContext: QueueContext,
): PullRequestStatus[] {
  const queued = statuses.filter(({ pull, labels }) => !pull.isFork && labels.counts('merge-ready'));
  const placeOf = (pull: PullSnapshot, depth = 0): number => {
    const parent = depth < queued.length ? parentOf(pull, queueContext) : undefined;
    return parent ? Math.max(pull.number, placeOf(parent, depth + 1) + 1 / 1024) : pull.number;
  };
  return queued.toSorted((a, b) => placeOf(a.pull) - placeOf(b.pull));
}
