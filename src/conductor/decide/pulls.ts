// Decides what an open pull request needs next, apart from merging. The first rule that applies wins.
import { maxReworks } from '../../model/run.ts';
import { oneLine } from '../../support/text.ts';
import { effectsOn, type Proposal, type Decision } from './decision.ts';
import { journalIdFor } from './issues.ts';
import { requestedReview } from './labels.ts';
import { readyAddedKey, type PullRequestStatus } from './pull-request-status.ts';
import { findObstacle, forkReason, parentOf } from './queue.ts';
import type { Snapshot } from './snapshot.ts';

type Rule = (status: PullRequestStatus, snapshot: Snapshot) => Proposal;

export function proposeForPull(status: PullRequestStatus, snapshot: Snapshot): Proposal {
  const { pull, labels } = status;
  if (pull.ticket?.isActive) return undefined;
  if (pull.isFork) return refuseFork(status, snapshot);
  const rules = labels.blockingLabel
    ? [removeStaleLabel]
    : [removeStaleLabel, restack, rework, review, requestRework, resolveConflict, addMergeReady];
  return rules.reduce<Proposal>((proposal, rule) => proposal ?? rule(status, snapshot), undefined);
}

/** This is decided apart from the rules, so that a blocking label or a running job does not delay it. */
export function unprovenWarning({ pull, record }: PullRequestStatus, snapshot: Snapshot): Decision[] {
  if (!pull.isNoticeDue) return [];
  const { decide } = effectsOn(record.ref, snapshot);
  const why = 'Its head has changed, and the description must say whether that commit is proven.';
  return [decide('Update its description', why, { kind: 'update-notice', on: record.ref })];
}

const refuseFork: Rule = ({ record, labels }, snapshot) => {
  const { name, comment, remove, decide } = effectsOn(record.ref, snapshot);
  const id = requestedReview(labels);
  return id && decide(`Remove ${name(id)}`, forkReason, comment('fork', forkReason), remove(id));
};

/** Removes `merge-ready` if the diff has changed since it was applied, unless there is a new approval. */
const removeStaleLabel: Rule = ({ record, labels, isLabelStale, isApproved }, snapshot) => {
  if (!isLabelStale || isApproved || !labels.counts('merge-ready')) return undefined;
  const { name, comment, remove, decide } = effectsOn(record.ref, snapshot);
  const id = labels.find('merge-ready')?.id ?? '';
  const why = record.approvals?.[id]
    ? 'A push has changed the diff since it was applied.'
    : 'It may have been applied before the last push.';
  const text = `removed ${name('merge-ready')}. ${why} Approve the pull request as it is now, or apply the label again.`;
  return decide(`Remove ${name('merge-ready')}`, why, comment(`stale ${id}`, text), remove('merge-ready'));
};

const restack: Rule = ({ pull }, snapshot) => {
  const parent = pull.ticket?.parent === undefined ? undefined : parentOf(pull, snapshot);
  if (!parent || parent.state === 'open') return undefined;
  return {
    run: { job: 'restack', workId: pull.ticket?.id },
    reason: `It is stacked on #${parent.number}, which is ${parent.state}.`,
  };
};

/** Returns a key for each change request, unread post or CI failure that has not had its one rework yet. */
function unhandledFeedback({ pull, record, details, checks, unread }: PullRequestStatus): string[] {
  const refusals = details.reviews
    .filter(({ approves, isByCollaborator }) => !approves && isByCollaborator)
    .flatMap(({ id }) => (pull.ticket?.handled.includes(id) ? [] : `changes ${id}`));
  // Wait until every check has ended, so that one rework sees all the failures.
  const ciFailed = checks === 'failed' && details.checks.every(({ status }) => status !== 'pending');
  const posts = [...unread.map(({ id }) => id), ...(pull.ticket?.unreadMessages ?? [])].map(
    (id) => `changes ${id}`,
  );
  return [...refusals, ...posts, ...(ciFailed ? [`red ${pull.head}`] : [])].filter(
    (key) => !record.told.includes(key),
  );
}

export const noReworksLeft = `It has had its ${maxReworks} reworks, so a person must take it from here.`;

/** A message from `tflo tell` is a follow-up, which does not count. */
const mayRework = ({
  reworks,
  unreadMessages = [],
}: {
  reworks: number;
  unreadMessages?: readonly string[];
}) => reworks < maxReworks || unreadMessages.length > 0;

const rework: Rule = (status, snapshot) => {
  const { pull, record, labels } = status;
  if (!labels.counts('needs-rework')) return undefined;
  const { name, remove, comment, blockWithLabel, markDone, decide } = effectsOn(record.ref, snapshot);
  const labelId = labels.find('needs-rework')?.id;
  if (!pull.ticket) {
    const why = `tflo reworks only pull requests that it opened. Remove ${name('needs-rework')} once this one is fixed.`;
    return record.told.includes('not-ours')
      ? undefined
      : decide('Leave it to its author', why, comment('not-ours', why), markDone('not-ours'));
  }
  const markFeedbackHandled = markDone(...unhandledFeedback(status));
  const blockingEffects = blockWithLabel('needs-human', `used-up ${labelId ?? ''}`, noReworksLeft);
  if (!mayRework(pull.ticket))
    return decide('Hold it', noReworksLeft, ...blockingEffects, markFeedbackHandled, remove('needs-rework'));
  return {
    run: { job: 'needs-rework', workId: pull.ticket.id, labelId },
    reason: labels.whoAsked('needs-rework'),
    effects: [markFeedbackHandled],
  };
};

const review: Rule = ({ record, labels }) => {
  const job = requestedReview(labels);
  if (!job) return undefined;
  const run = { job, workId: journalIdFor(job, record.ref), labelId: labels.find(job)?.id };
  return { run, reason: labels.whoAsked(job) };
};

/** Asks for a rework after a change request, an unread post or a CI failure. */
const requestRework: Rule = (status, snapshot) => {
  const { pull, record, labels, details } = status;
  const keys = unhandledFeedback(status);
  const mayRequestRework =
    snapshot.settings.dispatch && pull.ticket && !pull.ticket.isUnproven && !labels.has('needs-rework');
  if (!mayRequestRework || keys.length === 0) return undefined;
  const { name, add, blockWithLabel, markDone, decide } = effectsOn(record.ref, snapshot);
  const failedChecks = details.checks.filter(({ status }) => status === 'failed').map((check) => check.name);
  const lateText =
    status.unread.length > 0
      ? 'wrote something with or after the approval'
      : 'sent a message too late for the agent';
  const request = status.changesRequestedBy.length > 0 ? 'asked for changes' : lateText;
  const why = keys[0]?.startsWith('changes')
    ? `A collaborator ${request}.`
    : `CI failed: ${oneLine(failedChecks.join(', '))}.`;
  if (pull.ticket && mayRework(pull.ticket))
    return decide(`Add ${name('needs-rework')}`, why, add('needs-rework'), markDone(...keys));
  const reason = `${why} ${noReworksLeft}`;
  return decide('Hold it', reason, ...blockWithLabel('needs-human', keys.join(), reason), markDone(...keys));
};

const resolveConflict: Rule = ({ pull }) => {
  const files = pull.change?.conflicts?.files ?? [];
  if (!pull.ticket || files.length === 0) return undefined;
  return { run: { job: 'conflict', workId: pull.ticket.id }, reason: conflictText(pull.base, files) };
};

export function conflictText(base: string, files: readonly string[]): string {
  return `It conflicts with ${base} in ${oneLine(files.join(', '), 500)}.`;
}

/** Adds `merge-ready` once a pull request of tflo's is approved and its checks have passed. */
const addMergeReady: Rule = (status, snapshot) => {
  const { pull, record, labels, approvals } = status;
  const isNew = approvals.some((id) => !record.told.includes(readyAddedKey(id)));
  if (!snapshot.settings.merge || !pull.ticket || labels.has('merge-ready') || !isNew) return undefined;
  const { name, add, markDone, decide } = effectsOn(record.ref, snapshot);
  if (findObstacle(status, snapshot)) return undefined;
  const why = 'It is approved, and its checks have passed.';
  return decide(
    `Add ${name('merge-ready')}`,
    why,
    add('merge-ready'),
    markDone(...approvals.map(readyAddedKey)),
  );
};
