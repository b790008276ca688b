// Whose turn it is to merge, and what follows once a pull request is no longer open.
import { isSameLabel } from '../../model/labels.ts';
import { actsOn, type NextAction, type Decision } from './decision.ts';
import type { Item, Ledger } from './ledger.ts';
import type { PullRequestStatus } from './pull-request-status.ts';
import { checksPending, whyNotMerge } from './queue.ts';
import { hoursSince, type PullSeen, type Snapshot } from './snapshot.ts';

/** The forge's queue takes a moment to show what it was handed. */
const handOverHours = 0.1;

const isHandedOver = ({ item, pull }: PullRequestStatus) => item.handedOver?.head === pull.head;

/** How long the checks of an up-to-date branch may keep others from being brought up to date. */
const updateWaitHours = 1;

const isBehind = ({ details }: PullRequestStatus) => details.mergeState?.kind === 'behind';

function isAboutToMerge(standing: PullRequestStatus, scene: Snapshot): boolean {
  const obstacle = whyNotMerge(standing, scene);
  const isRecent = hoursSince(standing.item.version?.seenAt ?? '', scene.now) < updateWaitHours;
  return obstacle ? obstacle.why === checksPending && isRecent : !standing.item.setbacks || isRecent;
}

/** `free` are those in the queue that call for nothing else. One goes at a time, and a blocked one is passed over. */
export function nextToMerge(
  queue: readonly PullRequestStatus[],
  free: readonly PullRequestStatus[],
  scene: Snapshot,
): PullRequestStatus | undefined {
  if (queue.some((each) => each.details.isQueued || isHandedOver(each))) return undefined;
  // A branch that is brought up to date now would be behind again as soon as another has merged.
  const isAnyAhead = free.some((each) => !isBehind(each) && isAboutToMerge(each, scene));
  const fit = free.filter(
    (each) => whyNotMerge(each, scene) === undefined && !(isAnyAhead && isBehind(each)),
  );
  return fit.toSorted((a, b) => (a.item.setbacks ?? 0) - (b.item.setbacks ?? 0))[0];
}

export function ejection(standing: PullRequestStatus, scene: Snapshot): NextAction {
  const { item, details } = standing;
  const { head = '', at = '' } = item.handedOver ?? {};
  const { hold, note, decide } = actsOn(item.ref, scene);
  if (!isHandedOver(standing)) return undefined;
  const obstacle = whyNotMerge(standing, { ...scene, settings: { ...scene.settings, merge: true } });
  if (obstacle && obstacle.why !== checksPending) {
    const acts = [{ kind: 'dequeue', on: item.ref } as const, note({ handedOver: undefined })];
    return decide("Take it out of GitHub's merge queue", obstacle.why, ...acts);
  }
  if (details.isQueued || hoursSince(at, scene.now) < handOverHours) return undefined;
  const why = "GitHub's merge queue did not merge it.";
  return decide(
    'Hold it',
    why,
    ...hold('needs-human', `ejected ${head} ${at}`, why),
    note({ handedOver: undefined }),
  );
}

export function blockedQueue(
  queue: readonly PullRequestStatus[],
  ledger: Ledger,
  scene: Snapshot,
): Decision | undefined {
  const obstacles = queue.map((each) => whyNotMerge(each, scene));
  // One whose label has gone stale is about to leave the queue, and is told so itself.
  const isMoving =
    queue.some(({ item, isLabelStale, isApproved }) => item.run ?? (isLabelStale && !isApproved)) ||
    obstacles.some((each) => !each || each.isPassing);
  if (queue.length === 0 || isMoving) return undefined;
  const pulls = queue.map(({ pull }) => pull.number);
  // Those that it was blocked by before are no news, whatever has passed them since.
  if (pulls.every((number) => ledger.blockedQueue?.includes(number))) return undefined;
  const reason = `Nothing in the merge queue can merge. ${pulls.map((number, index) => `#${number}: ${obstacles[index]?.why ?? ''}`).join(' ')}`;
  const key = `queue ${pulls.join()} ${
    queue
      .map(({ pull }) => pull.updatedAt)
      .sort()
      .at(-1) ?? ''
  }`;
  return {
    action: 'Escalate',
    reason,
    acts: [
      { kind: 'post', message: { key, channel: 'engineering', text: reason, isEscalation: true } },
      { kind: 'queue-blocked', pulls },
    ],
  };
}

/** Gives `over` when nothing is left to do, or to remember. */
export function afterClosing(
  pull: PullSeen & { state: 'merged' | 'closed' },
  item: Item,
  ledger: Ledger,
  scene: Snapshot,
): NextAction | 'over' {
  const { ticket, state } = pull;
  const { name, remove, post, emit, decide } = actsOn(item.ref, scene);
  // If it is reopened once it is forgotten, a label of tflo's would pass for a person's.
  if (state === 'closed' && pull.labels.some((each) => isSameLabel(each, name('merge-ready'))))
    return decide(`Remove ${name('merge-ready')}`, 'It was closed.', remove('merge-ready'));
  if (!ticket) return 'over';
  if (ticket.isActive && !ticket.fate)
    return { waits: `It was ${state}, but ticket ${ticket.id} is still being worked on.` };
  if (ticket.fate !== state || ticket.isActive || !item.told.includes(state))
    return decide(
      state === 'merged' ? `Finish ticket ${ticket.id}` : `Tell ticket ${ticket.id}`,
      `It was ${state}.`,
      { kind: 'settle', ticket: ticket.id, fate: state },
      state === 'merged' && { kind: 'part-merged', id: ticket.id },
      post(state, `${state}.`),
      emit(state),
    );
  if (state === 'closed' || item.told.includes('cleaned')) return 'over';
  // GitHub closes a pull request whose base is deleted.
  const isStoodOn =
    scene.forge?.pulls.some((other) => other.state === 'open' && other.base === pull.branch) ||
    Object.values(ledger.items).some(({ run }) => run?.stackOn === pull.number);
  if (isStoodOn) return undefined;
  const act = { kind: 'delete-branch', ticket: ticket.id, branch: pull.branch, commit: pull.head } as const;
  return decide(`Delete the branch ${pull.branch}`, 'It is merged.', act, emit('cleaned'));
}
