import type { DispatchView, ItemView, PassView, PullView } from '../model/conductor-views.ts';
import type { Failure } from '../model/failure.ts';
import { labelName } from '../model/labels.ts';
import type { Acted } from './act.ts';
import { keyOf, type Item, type Ref } from './decide/ledger.ts';
import type { Pass } from './decide/pass.ts';
import type { PullRequestStatus } from './decide/pull-request-status.ts';
import { obstacleOf, whyNotMerge } from './decide/queue.ts';
import type { Snapshot } from './decide/snapshot.ts';

const itemView = ({ kind, id, title, url }: Ref): ItemView => ({ kind, id, title, url });

export function dispatchView(
  { ref, run }: Pick<Item, 'ref' | 'run'>,
  result: string | null = null,
): DispatchView {
  return { key: keyOf(ref), item: itemView(ref), job: run?.job ?? '', result };
}

export function startsIn(acted: readonly Acted[]): Pick<Required<Item>, 'ref' | 'run'>[] {
  return acted.flatMap(({ acts, problem }) =>
    acts.flatMap((act) => (act.kind === 'start' && !problem ? { ref: act.on, run: act.run } : [])),
  );
}

export function passView(
  scene: Snapshot,
  pass: Pass,
  acted: readonly Acted[],
  problems: Failure[],
  isDryRun: boolean,
): PassView {
  const { queue, standings } = pass;
  return {
    at: scene.now,
    isDryRun,
    decisions: acted.map(({ on, action, reason, problem }) => ({
      item: on ? itemView(on) : null,
      action,
      reason,
      problem,
    })),
    waiting: pass.waiting.map(({ on, reason }) => ({ item: itemView(on), reason })),
    dispatches: startsIn(acted).map((start) => dispatchView(start)),
    pulls: [...queue, ...standings.filter((each) => !queue.includes(each))].map((each) =>
      pullView(each, pass, isDryRun ? [] : acted, scene),
    ),
    problems,
  };
}

function pullView(
  standing: PullRequestStatus,
  { queue, waiting }: Pass,
  acted: readonly Acted[],
  scene: Snapshot,
): PullView {
  const { pull, item, details, labels, checks, objectors, isApproved } = standing;
  const { number, title, url, branch, base, isDraft, ticket } = pull;
  const key = keyOf(item.ref);
  const place = queue.indexOf(standing) + 1;
  const job =
    startsIn(acted).find(({ ref }) => keyOf(ref) === key)?.run.job ??
    (scene.live.includes(key) ? item.run?.job : undefined);
  const wasApproved = details.verdicts.some(({ approves, isByWriter }) => approves && isByWriter);
  const doing = { merge: 'Its checks are running on the merged result.', restack: 'It is being restacked.' };
  const status =
    (job &&
      (job === 'merge' || job === 'restack'
        ? doing[job]
        : `${labelName(job, scene.settings.labels)} is running.`)) ??
    (details.isQueued ? "It is in GitHub's merge queue." : undefined) ??
    waiting.find(({ on }) => keyOf(on) === key)?.reason ??
    (place > 0 ? whyNotMerge(standing, scene) : obstacleOf(standing, scene))?.why ??
    (place > 0 ? 'It waits for its turn to merge.' : 'It is approved, and its checks have passed.');
  return {
    ...{ number, title, url, branch, base, isDraft, checks, status },
    ticket: ticket?.id ?? null,
    labels: pull.labels,
    review:
      objectors.length > 0
        ? 'changes-requested'
        : isApproved
          ? 'approved'
          : wasApproved
            ? 'outdated'
            : 'none',
    failedChecks: details.checks.filter((check) => check.status === 'failed').map(({ name }) => name),
    place: place > 0 ? place : null,
    isHeld: labels.hold !== undefined,
    reworks: ticket?.reworks ?? 0,
  };
}
