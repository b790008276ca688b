// Turns a pass into the view that the CLI and the editor show.
import type { JobView, SubjectView, PassView, PullView } from '../model/conductor-views.ts';
import type { Failure } from '../model/failure.ts';
import { labelName } from '../model/labels.ts';
import type { AppliedDecision } from './apply.ts';
import { keyOf, type SubjectRef, type JobStart } from './decide/ledger.ts';
import type { Pass } from './decide/pass.ts';
import type { PullRequestStatus } from './decide/pull-request-status.ts';
import { findObstacle, whyNotMerge } from './decide/queue.ts';
import type { Snapshot } from './decide/snapshot.ts';

const subjectView = ({ kind, id, title, url }: SubjectRef): SubjectView => ({ kind, id, title, url });

export function jobView({ ref, run }: JobStart, result: string | null = null): JobView {
  return { key: keyOf(ref), item: subjectView(ref), job: run.job, result };
}

export function jobStartsIn(appliedDecisions: readonly AppliedDecision[]): JobStart[] {
  const applied = appliedDecisions.flatMap(({ effects, problem }) => (problem ? [] : effects));
  return applied.flatMap((effect) => (effect.kind === 'start' ? { ref: effect.on, run: effect.run } : []));
}

export function passView(
  snapshot: Snapshot,
  pass: Pass,
  appliedDecisions: readonly AppliedDecision[],
  problems: Failure[],
  isDryRun: boolean,
): PassView {
  const { queue, statuses } = pass;
  return {
    at: snapshot.now,
    isDryRun,
    decisions: appliedDecisions.map(({ on, action, reason, problem }) => ({
      item: on ? subjectView(on) : null,
      action,
      reason,
      problem,
    })),
    waiting: pass.waiting.map(({ on, reason }) => ({ item: subjectView(on), reason })),
    dispatches: jobStartsIn(appliedDecisions).map((start) => jobView(start)),
    pulls: [...queue, ...statuses.filter((each) => !queue.includes(each))].map((each) =>
      pullView(each, pass, isDryRun ? [] : appliedDecisions, snapshot),
    ),
    problems,
  };
}

function pullView(
  status: PullRequestStatus,
  { queue, waiting }: Pass,
  appliedDecisions: readonly AppliedDecision[],
  snapshot: Snapshot,
): PullView {
  const { pull, record, details, labels, checks, changesRequestedBy, isApproved } = status;
  const { number, title, url, branch, base, isDraft, ticket } = pull;
  const key = keyOf(record.ref);
  const queuePosition = queue.indexOf(status) + 1;
  const job =
    jobStartsIn(appliedDecisions).find(({ ref }) => keyOf(ref) === key)?.run.job ??
    (snapshot.running.includes(key) ? record.run?.job : undefined);
  const wasApproved = details.reviews.some(({ approves, isByCollaborator }) => approves && isByCollaborator);
  const approval = isApproved ? 'approved' : wasApproved ? 'outdated' : 'none';
  const doing = {
    merge: 'Its checks are running on the merged result.',
    restack: 'It is being restacked.',
    conflict: 'Its conflict with its base is being resolved.',
  };
  const statusText =
    (job &&
      (job === 'merge' || job === 'restack' || job === 'conflict'
        ? doing[job]
        : `${labelName(job, snapshot.settings.labels)} is running.`)) ??
    (details.isQueued ? "It is in GitHub's merge queue." : undefined) ??
    waiting.find(({ on }) => keyOf(on) === key)?.reason ??
    (queuePosition > 0 ? whyNotMerge(status, snapshot) : findObstacle(status, snapshot))?.why ??
    (queuePosition > 0 ? 'It waits for its turn to merge.' : 'It is approved, and its checks have passed.');
  return {
    ...{ number, title, url, branch, base, isDraft, checks, status: statusText },
    ticket: ticket?.id ?? null,
    labels: pull.labels,
    review: changesRequestedBy.length > 0 ? 'changes-requested' : approval,
    failedChecks: details.checks.filter((check) => check.status === 'failed').map(({ name }) => name),
    place: queuePosition > 0 ? queuePosition : null,
    isHeld: labels.blockingLabel !== undefined,
    reworks: ticket?.reworks ?? 0,
  };
}
