// The merge queue: who is in it, in what order, and what keeps each from merging.
import { labelName } from '../../model/labels.ts';
import { oneLine } from '../../support/text.ts';
import { askedReview } from './labelled.ts';
import { noCi, type PullRequestStatus } from './pull-request-status.ts';
import type { PullSeen, Snapshot } from './snapshot.ts';

export interface Obstacle {
  why: string;
  /** It goes away without a person. */
  isPassing?: boolean;
}

export const checksPending = 'It waits for its checks.';

type Around = Pick<Snapshot, 'settings' | 'forge'>;

export function parentOf(
  { base, ticket }: PullSeen,
  { forge }: Pick<Snapshot, 'forge'>,
): PullSeen | undefined {
  return forge?.pulls.find((other) =>
    ticket?.parent === undefined
      ? other.state === 'open' && !other.isFork && other.branch === base
      : other.number === ticket.parent,
  );
}

/** All that a merge needs but `merge-ready` itself, a place at the front, and the checks on the merged result. */
export function obstacleOf(standing: PullRequestStatus, { settings }: Around): Obstacle | undefined {
  const { pull, labels, details, checks, objectors } = standing;
  const name = (id: Parameters<typeof labelName>[0]) => labelName(id, settings.labels);
  const asked = askedReview(labels);
  const obstacles: (Obstacle | false | undefined)[] = [
    pull.isFork && { why: 'It comes from a fork, and tflo never checks out or queues one.' },
    labels.hold && { why: `It is held by ${name(labels.hold)}.` },
    pull.isDraft && { why: 'It is a draft.' },
    pull.ticket?.isActive && { why: `Ticket ${pull.ticket.id} is being worked on.`, isPassing: true },
    labels.has('needs-rework') && {
      why: `It has ${name('needs-rework')}${pull.ticket ? '' : ', which its author must see to and remove'}.`,
      isPassing: pull.ticket !== undefined,
    },
    asked && { why: `It waits for ${name(asked)}.`, isPassing: true },
    objectors.length > 0 && { why: `${oneLine(objectors.join(', '))} asked for changes.` },
    checks === 'failed' && { why: 'Its checks have failed.' },
    checks === 'unknown' && { why: details.checksProblem ?? noCi },
    !standing.isApproved && { why: 'It waits for a writer to approve its current head.' },
    checks === 'pending' && { why: checksPending, isPassing: true },
  ];
  return obstacles.find((obstacle): obstacle is Obstacle => Boolean(obstacle));
}

/** Asked by the pass, and again just before the merge. */
export function whyNotMerge(standing: PullRequestStatus, around: Around): Obstacle | undefined {
  const { pull, labels } = standing;
  const ready = labelName('merge-ready', around.settings.labels);
  const parent = pull.ticket?.parent ?? parentOf(pull, around)?.number;
  if (pull.state !== 'open') return { why: `It is ${pull.state}.` };
  if (!labels.counts('merge-ready')) return { why: `No writer has applied ${ready}.` };
  if (!around.settings.merge) return { why: 'It is ready, but "conductor.merge" is off.', isPassing: true };
  return (
    obstacleOf(standing, around) ??
    (parent === undefined ? undefined : { why: `It is stacked on #${parent}, which goes first.` }) ??
    forgeObstacle(standing)
  );
}

/** A conflict is none, since the merge job names its files. Once GitHub's own queue has it, that enforces the rules. */
function forgeObstacle({
  details: { mergeState, isQueued },
  item,
  pull,
}: PullRequestStatus): Obstacle | undefined {
  if (isQueued || item.handedOver?.head === pull.head) return undefined;
  if (mergeState?.kind === 'blocked') return { why: mergeState.why };
  return mergeState?.kind === 'unknown'
    ? { why: 'GitHub has not yet worked out whether it can be merged.', isPassing: true }
    : undefined;
}

/** Oldest first, and none before the one that it is stacked on. */
export function queueOf(standings: readonly PullRequestStatus[], around: Around): PullRequestStatus[] {
  const queued = standings.filter(({ pull, labels }) => !pull.isFork && labels.counts('merge-ready'));
  const placeOf = (pull: PullSeen, depth = 0): number => {
    const parent = depth < queued.length ? parentOf(pull, around) : undefined;
    return parent ? Math.max(pull.number, placeOf(parent, depth + 1) + 1 / 1024) : pull.number;
  };
  return queued.toSorted((a, b) => placeOf(a.pull) - placeOf(b.pull));
}
