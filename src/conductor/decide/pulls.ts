// What an open pull request calls for, the merge aside.
import { maxReworks } from '../../model/work.ts';
import { oneLine } from '../../support/text.ts';
import { actsOn, type NextAction, type Decision } from './decision.ts';
import { workIdFor } from './issues.ts';
import { askedReview } from './labelled.ts';
import { readyKey, type PullRequestStatus } from './pull-request-status.ts';
import { obstacleOf, parentOf } from './queue.ts';
import type { Snapshot } from './snapshot.ts';

type Rule = (standing: PullRequestStatus, scene: Snapshot) => NextAction;

export function callOfPull(standing: PullRequestStatus, scene: Snapshot): NextAction {
  const { pull, labels } = standing;
  if (pull.ticket?.isActive) return undefined;
  if (pull.isFork) return refusedFork(standing, scene);
  const rules = labels.hold ? [staleLabel] : [staleLabel, restack, rework, review, complaint, promotion];
  return rules.reduce<NextAction>((call, rule) => call ?? rule(standing, scene), undefined);
}

/** This goes beside whatever else it calls for, so that a hold or a run does not delay it. */
export function proofNotice({ pull, item }: PullRequestStatus, scene: Snapshot): Decision[] {
  if (!pull.isNoticeDue) return [];
  const { decide } = actsOn(item.ref, scene);
  const why = 'Its head has changed, and the description must say whether that commit is proven.';
  return [decide('Update its description', why, { kind: 'update-notice', on: item.ref })];
}

const refusedFork: Rule = ({ item, labels }, scene) => {
  const { name, comment, remove, decide } = actsOn(item.ref, scene);
  const id = askedReview(labels);
  const why = 'It comes from a fork, and tflo never checks out or queues one.';
  return id && decide(`Remove ${name(id)}`, why, comment('fork', why), remove(id));
};

/** One that has been approved anew keeps the label, which would only come straight back. */
const staleLabel: Rule = ({ item, labels, isLabelStale, isApproved }, scene) => {
  if (!isLabelStale || isApproved || !labels.counts('merge-ready')) return undefined;
  const { name, comment, remove, decide } = actsOn(item.ref, scene);
  const id = labels.find('merge-ready')?.id ?? '';
  const why = item.approvals?.[id]
    ? 'A push has changed the diff since it was applied.'
    : 'It may have been applied before the last push.';
  const text = `removed ${name('merge-ready')}. ${why} Approve the pull request as it is now, or apply the label again.`;
  return decide(`Remove ${name('merge-ready')}`, why, comment(`stale ${id}`, text), remove('merge-ready'));
};

const restack: Rule = ({ pull }, scene) => {
  const parent = pull.ticket?.parent === undefined ? undefined : parentOf(pull, scene);
  if (!parent || parent.state === 'open') return undefined;
  return {
    run: { job: 'restack', workId: pull.ticket?.id },
    reason: `It is stacked on #${parent.number}, which is ${parent.state}.`,
  };
};

/** The keys of what is wrong with it and has not been answered. Each leads to one rework at most. */
function complaintsOf({ pull, item, details, checks }: PullRequestStatus): string[] {
  const refusals = details.verdicts
    .filter(({ id, approves, isByWriter }) => !approves && isByWriter && !pull.ticket?.handled.includes(id))
    .map(({ id }) => `changes ${id}`);
  // While others still run, more may fail, and one round should hear of them all.
  const isRed = checks === 'failed' && details.checks.every(({ status }) => status !== 'pending');
  return [...refusals, ...(isRed ? [`red ${pull.head}`] : [])].filter((key) => !item.told.includes(key));
}

const usedUp = `It has had its ${maxReworks} reworks, so a person must take it from here.`;

const rework: Rule = (standing, scene) => {
  const { pull, item, labels } = standing;
  if (!labels.counts('needs-rework')) return undefined;
  const { name, remove, comment, hold, emit, decide } = actsOn(item.ref, scene);
  const labelId = labels.find('needs-rework')?.id;
  if (!pull.ticket) {
    const why = `tflo reworks only pull requests that it opened. Remove ${name('needs-rework')} once this one is mended.`;
    return item.told.includes('not-ours')
      ? undefined
      : decide('Leave it to its author', why, comment('not-ours', why), emit('not-ours'));
  }
  const answered = emit(...complaintsOf(standing));
  if (pull.ticket.reworks >= maxReworks)
    return decide(
      'Hold it',
      usedUp,
      ...hold('needs-human', `used-up ${labelId ?? ''}`, usedUp),
      answered,
      remove('needs-rework'),
    );
  return {
    run: { job: 'needs-rework', workId: pull.ticket.id, labelId },
    reason: labels.whoAsked('needs-rework'),
    acts: [answered],
  };
};

const review: Rule = ({ item, labels }) => {
  const job = askedReview(labels);
  return (
    job && {
      run: { job, workId: workIdFor(job, item.ref), labelId: labels.find(job)?.id },
      reason: labels.whoAsked(job),
    }
  );
};

const complaint: Rule = (standing, scene) => {
  const { pull, item, labels, details } = standing;
  const keys = complaintsOf(standing);
  const mayAct =
    scene.settings.dispatch && pull.ticket && !pull.ticket.isUnproven && !labels.has('needs-rework');
  if (!mayAct || keys.length === 0) return undefined;
  const { name, add, hold, emit, decide } = actsOn(item.ref, scene);
  const failed = details.checks.filter(({ status }) => status === 'failed').map((check) => check.name);
  const why = keys[0]?.startsWith('changes')
    ? 'A writer asked for changes.'
    : `CI failed: ${oneLine(failed.join(', '))}.`;
  return (pull.ticket?.reworks ?? 0) < maxReworks
    ? decide(`Add ${name('needs-rework')}`, why, add('needs-rework'), emit(...keys))
    : decide(
        'Hold it',
        `${why} ${usedUp}`,
        ...hold('needs-human', keys.join(), `${why} ${usedUp}`),
        emit(...keys),
      );
};

const promotion: Rule = (standing, scene) => {
  const { pull, item, labels, reviews } = standing;
  const isNew = reviews.some((id) => !item.told.includes(readyKey(id)));
  if (!scene.settings.merge || !pull.ticket || labels.has('merge-ready') || !isNew) return undefined;
  const { name, add, emit, decide } = actsOn(item.ref, scene);
  return obstacleOf(standing, scene)
    ? undefined
    : decide(
        `Add ${name('merge-ready')}`,
        'It is approved, and its checks have passed.',
        add('merge-ready'),
        emit(...reviews.map(readyKey)),
      );
};
