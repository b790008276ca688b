// Where an open pull request stands: what its approvals were given for, and what its checks say.
import { dispatchLabels, isOneOf, labelIdOf } from '../../model/labels.ts';
import type { PullDetails } from '../../model/ports/pulls.ts';
import { labelsOf, withOwnLabels, type Labels } from './labelled.ts';
import { including, type Item, type Version } from './ledger.ts';
import { hoursSince, type PullSeen, type Snapshot } from './snapshot.ts';

/** The key in `approvals` of the agent's review. */
export const byAgent = 'agent';
/** After a push, CI needs a moment to register its checks. */
const ciStartHours = 0.25;

export interface PullRequestStatus {
  pull: PullSeen;
  item: Item;
  details: PullDetails;
  labels: Labels;
  /** The ids of the writers' reviews that approve what it is now. */
  reviews: string[];
  isApproved: boolean;
  /** `merge-ready` was applied to something else than it is now. */
  isLabelStale: boolean;
  objectors: string[];
  checks: 'passed' | 'pending' | 'failed' | 'none' | 'unknown';
}

export const noCi = 'CI ran on an earlier commit, but has not on this one. Run it, or merge by hand.';

/** The key that keeps `merge-ready` from coming back for this review, once a person has taken it off. */
export const readyKey = (review: string) => `ready ${review}`;

export function standingOf(
  known: Item,
  pull: PullSeen,
  scene: Pick<Snapshot, 'settings' | 'now'>,
  forgotAt?: string,
): PullRequestStatus | undefined {
  const { details } = pull;
  if (!details) return undefined;
  // What tflo's account applied before tflo lost its record may have been tflo's doing.
  const doubtful = details.applied.filter(
    ({ name, isByMe, at }) =>
      isByMe &&
      (Date.parse(at ?? '') < Date.parse(forgotAt ?? '') || mayBeForgotten(name, known, details, scene)),
  );
  const owned = withOwnLabels(
    { ...known, own: including(known.own, ...doubtful.flatMap(({ id }) => id ?? [])) },
    details.applied,
  );
  const labels = labelsOf(owned, pull.labels, details.applied, scene);
  const item = withChecks(withApprovals(owned, pull, details, labels, scene.now), details, scene.now);

  const { version } = item;
  const holds = (id: string | undefined) => isSame(item.approvals?.[id ?? ''], version);
  const reviews = details.verdicts
    .filter(({ id, approves, isByWriter }) => approves && isByWriter && holds(id))
    .map(({ id }) => id);
  const ready = labels.find('merge-ready');
  const isPersons = ready !== undefined && ready.isByWriter && !labels.isOwn(ready) && holds(ready.id);
  const isAgents =
    scene.settings.chains['review-agent'] === 'merge-ready' && holds(byAgent) && version?.risks.length === 0;
  return {
    ...{ pull, details, labels, reviews },
    item: labels.has('merge-ready')
      ? { ...item, told: including(item.told, ...reviews.map(readyKey)) }
      : item,
    isApproved: reviews.length > 0 || isPersons || isAgents,
    isLabelStale: version !== undefined && ready?.id !== undefined && !holds(ready.id),
    objectors: details.verdicts.filter(({ approves }) => !approves).map(({ by }) => by),
    checks: checksOf(details, item, scene.now),
  };
}

/**
 * tflo applies `merge-ready` after an approving review or through a chain. If the ledger has never seen a pull request
 * with such a past, it may have been lost, and the label must not outlive the reason for it.
 */
function mayBeForgotten(
  label: string,
  known: Item,
  { past }: PullDetails,
  { settings }: Pick<Snapshot, 'settings'>,
): boolean {
  if (known.version ?? known.approvals ?? labelIdOf(label, settings.labels) !== 'merge-ready') return false;
  const isChained = (name: string) => {
    const id = labelIdOf(name, settings.labels);
    return id !== undefined && isOneOf(dispatchLabels, id) && settings.chains[id] === 'merge-ready';
  };
  return past !== undefined && (past.hasDismissal || past.labels.some(isChained));
}

function isSame(then: Version | null | undefined, now: Version | undefined): boolean {
  if (!then || !now) return false;
  return then.diff === now.diff || (then.head === now.head && then.base === now.base);
}

/** An approval is tied to a version when it is first seen, and to none if there is any doubt which. */
function withApprovals(item: Item, pull: PullSeen, details: PullDetails, labels: Labels, now: string): Item {
  const { head, base, change, ticket } = pull;
  if (!change) return { ...item, version: undefined };
  const before = item.version;
  const current = { head, base, diff: change.diff };
  const versionAt = (commit: string | undefined, at: string | undefined): Version | null => {
    const earlier =
      before && before.head === commit ? { head: before.head, base: before.base, diff: before.diff } : null;
    // Another base makes another diff of the same head, unless that is measured from where it was stacked.
    const isOnOldBase =
      change.stackBase === undefined &&
      details.baseChangedAt !== undefined &&
      !(Date.parse(at ?? '') > Date.parse(details.baseChangedAt));
    if (isOnOldBase) return earlier?.base === base ? null : earlier;
    const isBaseUntold = earlier && earlier.base !== base && details.baseChangedAt === undefined;
    return commit === head && !isBaseUntold ? current : earlier;
  };
  const isUnmoved = (before?.head ?? ticket?.firstHead) === head;
  const ready = labels.find('merge-ready');
  const given = [
    ...details.verdicts.filter(({ approves }) => approves).map(({ id, commit, at }) => ({ id, commit, at })),
    ...(ready?.id === undefined
      ? []
      : [{ id: ready.id, at: ready.at, commit: ready.commit ?? (isUnmoved ? head : undefined) }]),
  ];
  const approvals = { ...item.approvals };
  for (const { id, commit, at } of given)
    if (approvals[id] === undefined) approvals[id] = versionAt(commit, at);
  // A label whose record has not arrived yet was applied at some time before now, to some head.
  const isUntold = labels.has('merge-ready') && ready?.id === undefined;
  const seenAt = before?.head === head ? before.seenAt : now;
  return {
    ...item,
    approvals,
    version: isUntold && !isUnmoved ? undefined : { ...change, head, base, seenAt },
  };
}

function withChecks(item: Item, { checks }: PullDetails, now: string): Item {
  if (checks.length === 0) return item;
  const isRed = checks.some(({ status }) => status === 'failed');
  const isGreen = checks.every(({ status }) => status === 'passed');
  return {
    ...item,
    hasHadChecks: true,
    redSince: isGreen ? undefined : (item.redSince ?? (isRed ? now : undefined)),
  };
}

function checksOf(
  { checks, checksProblem }: PullDetails,
  item: Item,
  now: string,
): PullRequestStatus['checks'] {
  if (checks.some(({ status }) => status === 'failed')) return 'failed';
  if (checksProblem !== undefined) return 'unknown';
  if (checks.length > 0) return checks.some(({ status }) => status === 'pending') ? 'pending' : 'passed';
  if (!item.hasHadChecks) return 'none';
  return hoursSince(item.version?.seenAt ?? now, now) < ciStartHours ? 'pending' : 'unknown';
}
