// Works out an open pull request's status: which approvals still apply to its diff, and what its checks say.
import { jobLabels, isOneOf, labelIdOf } from '../../model/labels.ts';
import type { PullDetails } from '../../model/ports/pulls.ts';
import { labelsOf, withOwnLabels, type Labels } from './labels.ts';
import { addToList, type SubjectRecord, type Version } from './ledger.ts';
import { hoursSince, type PullSnapshot, type Snapshot } from './snapshot.ts';

/** The key in `approvals` of the agent's review. */
export const agentApprovalKey = 'agent';
/** After a push, CI needs a moment to register its checks. */
const ciStartHours = 0.25;

export interface PullRequestStatus {
  pull: PullSnapshot;
  record: SubjectRecord;
  details: PullDetails;
  labels: Labels;
  /** The ids of the collaborators' reviews that approve the current diff. */
  approvals: string[];
  isApproved: boolean;
  /** `merge-ready` was applied to another version of the pull request. */
  isLabelStale: boolean;
  changesRequestedBy: string[];
  /** What collaborators wrote with the approval or after it, and no rework has addressed. */
  unread: NonNullable<PullSnapshot['posts']>;
  checks: 'passed' | 'pending' | 'failed' | 'none' | 'unknown';
}

export const noCi = 'CI ran on an earlier commit, but has not on this one. Run it, or merge by hand.';

/** The key that records that tflo added `merge-ready` for a review, so that a person can remove it for good. */
export const readyAddedKey = (reviewId: string) => `ready ${reviewId}`;

export function getPullStatus(
  known: SubjectRecord,
  pull: PullSnapshot,
  snapshot: Pick<Snapshot, 'settings' | 'now'>,
  forgotAt?: string,
): PullRequestStatus | undefined {
  const { details } = pull;
  if (!details) return undefined;
  // tflo may share a person's account. If the ledger's record was lost, a label from that account may be
  // tflo's own, and so must not count as that person's approval.
  const possiblyTflosLabels = details.applied.filter(
    ({ name, isByMe, at }) =>
      isByMe &&
      (Date.parse(at ?? '') < Date.parse(forgotAt ?? '') || mayBeForgotten(name, known, details, snapshot)),
  );
  const owned = withOwnLabels(
    { ...known, own: addToList(known.own, ...possiblyTflosLabels.flatMap(({ id }) => id ?? [])) },
    details.applied,
  );
  const labels = labelsOf(owned, pull.labels, details.applied, snapshot);
  const record = withChecks(withApprovals(owned, pull, details, labels, snapshot.now), details, snapshot.now);

  const { version } = record;
  const holds = (id: string | undefined) => isSameVersion(record.approvals?.[id ?? ''], version);
  const approvingReviews = details.reviews.filter(
    ({ id, approves, isByCollaborator }) => approves && isByCollaborator && holds(id),
  );
  const approvals = approvingReviews.map(({ id }) => id);
  const ready = labels.find('merge-ready');
  const isByPerson = ready !== undefined && ready.isByCollaborator && !labels.isOwn(ready) && holds(ready.id);
  const isApprovedByAgent =
    snapshot.settings.chains['review-agent'] === 'merge-ready' &&
    holds(agentApprovalKey) &&
    version?.risks.length === 0;
  const isApproved = approvals.length > 0 || isByPerson || isApprovedByAgent;
  // Whoever approves has seen the earlier posts, and whoever applies the label has also seen the approvals.
  const [firstApprovedAt] = approvingReviews.map(({ at = '' }) => at).sort();
  const isUnseen = (at = '') =>
    isByPerson ? Date.parse(at) > Date.parse(ready.at ?? '') : at >= (firstApprovedAt ?? '');
  const unread = isApproved ? (pull.posts ?? []).filter(({ at }) => isUnseen(at)) : [];
  return {
    ...{ pull, details, labels, approvals, isApproved, unread },
    record: labels.has('merge-ready')
      ? { ...record, told: addToList(record.told, ...approvals.map(readyAddedKey)) }
      : record,
    isLabelStale: version !== undefined && ready?.id !== undefined && !holds(ready.id),
    changesRequestedBy: details.reviews.filter(({ approves }) => !approves).map(({ by }) => by),
    checks: checksOf(details, record, snapshot.now),
  };
}

/**
 * Whether tflo may have applied this `merge-ready` and lost the record. tflo applies it after an approving
 * review or through `conductor.chains`, so the sign is such a history on a pull request new to the ledger.
 */
function mayBeForgotten(
  label: string,
  known: SubjectRecord,
  { past }: PullDetails,
  { settings }: Pick<Snapshot, 'settings'>,
): boolean {
  if (known.version ?? known.approvals ?? labelIdOf(label, settings.labels) !== 'merge-ready') return false;
  const isChained = (name: string) => {
    const id = labelIdOf(name, settings.labels);
    return id !== undefined && isOneOf(jobLabels, id) && settings.chains[id] === 'merge-ready';
  };
  return past !== undefined && (past.hasDismissal || past.labels.some(isChained));
}

function isSameVersion(approved: Version | null | undefined, current: Version | undefined): boolean {
  if (!approved || !current) return false;
  return approved.diff === current.diff || (approved.head === current.head && approved.base === current.base);
}

/** Ties each approval to a version of the pull request when it is first seen, or to none if that is in doubt. */
function withApprovals(
  record: SubjectRecord,
  pull: PullSnapshot,
  details: PullDetails,
  labels: Labels,
  now: string,
): SubjectRecord {
  const { head, base, change, ticket } = pull;
  if (!change) return { ...record, version: undefined };
  const before = record.version;
  const current = { head, base, diff: change.diff };
  const versionAt = (commit: string | undefined, at: string | undefined): Version | null => {
    const earlier =
      before && before.head === commit ? { head: before.head, base: before.base, diff: before.diff } : null;
    // Changing the base changes the diff, unless the diff is measured from the commit that it was stacked on.
    const isOnOldBase =
      change.stackBase === undefined &&
      details.baseChangedAt !== undefined &&
      !(Date.parse(at ?? '') > Date.parse(details.baseChangedAt));
    if (isOnOldBase) return earlier?.base === base ? null : earlier;
    const isBaseChangeUnreported = earlier && earlier.base !== base && details.baseChangedAt === undefined;
    return commit === head && !isBaseChangeUnreported ? current : earlier;
  };
  const isHeadUnchanged = (before?.head ?? ticket?.firstHead) === head;
  const ready = labels.find('merge-ready');
  const givenApprovals = [
    ...details.reviews.filter(({ approves }) => approves).map(({ id, commit, at }) => ({ id, commit, at })),
    ...(ready?.id === undefined
      ? []
      : [{ id: ready.id, at: ready.at, commit: ready.commit ?? (isHeadUnchanged ? head : undefined) }]),
  ];
  const approvals = { ...record.approvals };
  for (const { id, commit, at } of givenApprovals)
    if (approvals[id] === undefined) approvals[id] = versionAt(commit, at);
  // Until the label's history arrives, it is not known which head the label was applied to.
  const isHistoryMissing = labels.has('merge-ready') && ready?.id === undefined;
  const seenAt = before?.head === head ? before.seenAt : now;
  return {
    ...record,
    approvals,
    version: isHistoryMissing && !isHeadUnchanged ? undefined : { ...change, head, base, seenAt },
  };
}

function withChecks(record: SubjectRecord, { checks }: PullDetails, now: string): SubjectRecord {
  if (checks.length === 0) return record;
  const isRed = checks.some(({ status }) => status === 'failed');
  const isGreen = checks.every(({ status }) => status === 'passed');
  const redSince = isGreen ? undefined : (record.redSince ?? (isRed ? now : undefined));
  return { ...record, hasHadChecks: true, redSince };
}

function checksOf(details: PullDetails, record: SubjectRecord, now: string): PullRequestStatus['checks'] {
  const { checks, checksProblem } = details;
  if (checks.some(({ status }) => status === 'failed')) return 'failed';
  if (checksProblem !== undefined) return 'unknown';
  if (checks.length > 0) return checks.some(({ status }) => status === 'pending') ? 'pending' : 'passed';
  if (!record.hasHadChecks) return 'none';
  return hoursSince(record.version?.seenAt ?? now, now) < ciStartHours ? 'pending' : 'unknown';
}
