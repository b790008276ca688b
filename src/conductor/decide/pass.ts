// The pure part of a pass. From a snapshot and the ledger, it works out what each subject (an issue or a pull
// request) needs next, and then chooses which of the requested jobs start.
import { isOneOf, jobLabels, labelIds } from '../../model/labels.ts';
import { ticketNumber } from '../../model/ticket.ts';
import { digest } from '../../support/text.ts';
import { alertsForIssue, alertsForPull } from './alerts.ts';
import { effectsOn, jobName, type Proposal, type Decision, type JobRequest } from './decision.ts';
import { proposeForIssue } from './issues.ts';
import { proposeForJob, hasBegun } from './jobs.ts';
import { labelsOf, withOwnLabels, type Labels } from './labels.ts';
import { recordOf, keyOf, type SubjectRecord, type Ledger, type SubjectRef } from './ledger.ts';
import { getPullStatus, type PullRequestStatus } from './pull-request-status.ts';
import { proposeForPull, unprovenWarning } from './pulls.ts';
import { afterClosing, reportBlockedQueue, checkForgeQueue, nextToMerge, queueOf } from './queue.ts';
import { issueRef, pullRef, type Snapshot } from './snapshot.ts';

export interface Pass {
  /** The ledger with what this pass observed, before any effect is applied. */
  ledger: Ledger;
  decisions: Decision[];
  waiting: { on: SubjectRef; reason: string }[];
  /** The open pull requests that tflo manages. `queue` has those of them that wait to be merged. */
  statuses: PullRequestStatus[];
  queue: PullRequestStatus[];
}

/** One subject, and what it needs next. */
interface Assessment {
  record: SubjectRecord;
  proposal: Proposal;
  alerts?: Decision[];
  /** The subject is closed, and the ledger can forget it. */
  isOver?: boolean;
}

/** A pull request whose merge keeps failing must not hold up the others. */
const maxSetbacksAwaited = 2;

export function decidePass(snapshot: Snapshot, storedLedger: Ledger): Pass {
  const ledger = dropForeignRecords(storedLedger, snapshot);
  const isReadable = (ref: SubjectRef) => !snapshot.unreadable.includes(keyOf(ref));
  const statuses = (snapshot.forge?.pulls ?? [])
    .filter((pull) => pull.state === 'open' && isReadable(pullRef(pull)))
    .flatMap((pull) => {
      const record = { ...recordOf(ledger, pullRef(pull)), ticket: pull.ticket?.id };
      return getPullStatus(record, pull, snapshot, ledger.forgotAt) ?? [];
    })
    .filter(
      ({ pull, record, labels }) =>
        pull.ticket ?? record.run ?? record.handedOver ?? labelIds.some((id) => labels.counts(id)),
    );
  const queue = queueOf(statuses, snapshot);

  // Pull requests come first, so that nearly finished work gets a job before new work does.
  const pulls = assessPulls(statuses, queue, ledger, snapshot);
  const open = [...pulls, ...assessIssues(statuses, ledger, snapshot)];
  const all = [...assessClosed(open, ledger, snapshot), ...open];
  const readable = all.filter(({ record }) => isReadable(record.ref));

  const records = new Map(Object.entries(ledger.items));
  const decisions: Decision[] = [];
  const waiting: Pass['waiting'] = [];
  for (const { record, proposal, alerts = [], isOver } of schedule(readable, snapshot)) {
    if (isOver) records.delete(keyOf(record.ref));
    else records.set(keyOf(record.ref), record);
    if (proposal && 'action' in proposal) decisions.push(proposal);
    if (proposal && 'waits' in proposal) waiting.push({ on: record.ref, reason: proposal.waits });
    decisions.push(...alerts);
  }
  const items = Object.fromEntries([...records].filter(([, record]) => !isBlank(record)));

  const isQueueKnown = snapshot.forge && !snapshot.unreadable.some((key) => key.startsWith('pull-'));
  const blockedQueueAlert = isQueueKnown && reportBlockedQueue(queue, ledger, snapshot);
  if (blockedQueueAlert) decisions.push(blockedQueueAlert);
  const stillQueued = ledger.blockedQueue?.filter(
    (number) => !isQueueKnown || queue.some(({ pull }) => pull.number === number),
  );
  return { ledger: { ...ledger, items, blockedQueue: stillQueued }, decisions, waiting, statuses, queue };
}

function isBlank({ own, applying, told, run, ticket, version, approvals }: SubjectRecord): boolean {
  return own.length + applying.length + told.length === 0 && !run && !ticket && !version && !approvals;
}

/** Drops the records from another board or repository, where the same ids mean other subjects. */
function dropForeignRecords(ledger: Ledger, { board, forge, now }: Snapshot): Ledger {
  const { source = board?.source, repo = forge?.repo } = ledger;
  const isForeign = {
    issue: board !== undefined && board.source !== source,
    pull: forge !== undefined && forge.repo !== repo,
  };
  const highest = board?.issues.reduce((most, { id }) => Math.max(most, ticketNumber(id)), 0);
  return {
    ...ledger,
    source: board?.source ?? source,
    repo: forge?.repo ?? repo,
    forgotAt: isForeign.pull ? now : ledger.forgotAt,
    triageFrom:
      (isForeign.issue ? undefined : ledger.triageFrom) ?? (highest === undefined ? undefined : highest + 1),
    items: Object.fromEntries(Object.entries(ledger.items).filter(([, { ref }]) => !isForeign[ref.kind])),
  };
}

/** Returns what a begun job needs, or else calls `propose`: a job that has not begun may have lost its label. */
function assess(
  subject: { record: SubjectRecord; labels: Labels; snapshot: Snapshot },
  propose: () => Proposal,
) {
  const { record, snapshot } = subject;
  const run = hasBegun(record, snapshot) ? record.run : undefined;
  return { record, proposal: run ? proposeForJob({ ...subject, run }) : propose() };
}

function assessPulls(
  statuses: readonly PullRequestStatus[],
  queue: readonly PullRequestStatus[],
  ledger: Ledger,
  snapshot: Snapshot,
): Assessment[] {
  const assessments = new Map(
    statuses.map((status) => {
      const proposal = () => checkForgeQueue(status, snapshot) ?? proposeForPull(status, snapshot);
      const alerts = [...unprovenWarning(status, snapshot), ...alertsForPull(status, snapshot)];
      return [status, { ...assess({ ...status, snapshot }, proposal), alerts }];
    }),
  );
  const free = queue.filter((each) => !assessments.get(each)?.proposal && !hasBegun(each.record, snapshot));
  const isMerging = Object.values(ledger.items).some(
    ({ run, ref }) => run?.job === 'merge' && snapshot.running.includes(keyOf(ref)),
  );
  const next = isMerging ? undefined : nextToMerge(queue, free, snapshot);
  const merge: Proposal = {
    run: { job: 'merge' },
    reason: 'It is approved and green, and next in the queue.',
  };
  const all = [...assessments].map(([status, each]) => ({
    status,
    ...each,
    ...(status === next && { proposal: merge }),
  }));
  return snapshot.settings.merge ? all.map((each) => deferConflict(each, all, snapshot)) : all;
}

type PullAssessment = Assessment & { status: PullRequestStatus };

/** Each merge can make the other pull requests conflict again, so they wait for those that are on their way. */
function deferConflict(own: PullAssessment, all: readonly PullAssessment[], snapshot: Snapshot): Assessment {
  const jobOf = ({ proposal }: Assessment) => (proposal && 'run' in proposal ? proposal.run.job : undefined);
  if (jobOf(own) !== 'conflict' || hasBegun(own.record, snapshot)) return own;
  const isOnItsWay = (other: PullAssessment) => {
    const { record, proposal, status } = other;
    const isOlder = status.pull.number < own.status.pull.number;
    const isRunning = snapshot.running.includes(keyOf(record.ref));
    const job = isRunning ? record.run?.job : jobOf(other);
    const isBusy = job
      ? snapshot.unavailable[job] === undefined
      : proposal !== undefined && 'action' in proposal;
    const isStuck = record.run?.problem !== undefined || (record.setbacks ?? 0) > maxSetbacksAwaited;
    return isBusy && !isStuck && (isOlder || job === 'merge');
  };
  const ahead = all.find(isOnItsWay)?.status.pull.number;
  const waits = `It conflicts with its base. That is resolved after #${ahead ?? 0}, whose merge could cause another conflict.`;
  return ahead === undefined ? own : { ...own, proposal: { waits } };
}

function assessIssues(statuses: PullRequestStatus[], ledger: Ledger, snapshot: Snapshot): Assessment[] {
  const isPlanning = Object.values(ledger.items).some(
    (record) => record.run?.job === 'plan-agent' && record.run.problem === undefined,
  );
  const triageFrom =
    (isPlanning ? undefined : (snapshot.settings.triageFrom ?? ledger.triageFrom)) ?? Infinity;
  const isUnderWay = (id: string) =>
    ledger.items[keyOf({ kind: 'issue', id })]?.run !== undefined ||
    statuses.some(({ pull }) => pull.ticket?.id === id);
  return (snapshot.board?.issues ?? []).map((issue) => {
    const applied = issue.provenance?.applied ?? [];
    const record = withOwnLabels(recordOf(ledger, issueRef(issue)), applied);
    const labels = labelsOf(record, issue.labels, applied, snapshot);
    const context = { issue, record, labels, snapshot, statuses, triageFrom };
    const alerts = alertsForIssue(issue, record, snapshot, isUnderWay);
    return { ...assess(context, () => proposeForIssue(context)), alerts };
  });
}

function assessClosed(open: readonly Assessment[], ledger: Ledger, snapshot: Snapshot): Assessment[] {
  const closed = (snapshot.forge?.pulls ?? []).filter(({ state }) => state !== 'open');
  const unrecorded = closed
    .filter(({ ticket, state }) => ticket && ticket.fate !== state)
    .map((pull) => recordOf(ledger, pullRef(pull)));
  const openKeys = new Set(open.map(({ record }) => keyOf(record.ref)));
  const items = new Map(
    [...unrecorded, ...Object.values(ledger.items)].map((record) => [keyOf(record.ref), record]),
  );
  return [...items].flatMap(([key, record]): Assessment[] => {
    const { kind, id } = record.ref;
    if (openKeys.has(key) || !(kind === 'issue' ? snapshot.board : snapshot.forge)) return [];
    const pull =
      kind === 'pull' ? snapshot.forge?.pulls.find(({ number }) => String(number) === id) : undefined;
    if (record.run && hasBegun(record, snapshot))
      return [{ record, proposal: proposeForJob({ record, run: record.run, labels: undefined, snapshot }) }];
    // The list of issues may not yet show one that tflo has just created, so its record must be kept.
    if (pull?.state === 'open' || (record.applying.length > 0 && kind === 'issue' && record.own.length === 0))
      return [{ record, proposal: undefined }];
    const proposal = pull ? afterClosing({ ...pull, state: pull.state }, record, ledger, snapshot) : 'over';
    if (proposal === 'over') return [{ record, proposal: undefined, isOver: true }];
    return [{ record: { ...record, ticket: pull?.ticket?.id }, proposal }];
  });
}

/**
 * Starts requested jobs up to `conductor.parallel`, which merges do not count towards. Interrupted jobs go
 * first, then recorded ones, then new ones, and last those that failed to begin.
 */
function schedule(assessments: readonly Assessment[], snapshot: Snapshot): Assessment[] {
  const requestOf = ({ proposal }: Assessment) => (proposal && 'run' in proposal ? proposal : undefined);
  const priorityOf = ({ record }: Assessment) =>
    hasBegun(record, snapshot) ? 0 : !record.run ? 2 : record.run.problem === undefined ? 1 : 3;
  const isStartable = (request: JobRequest | undefined) =>
    request && request.run.job !== 'merge' && snapshot.unavailable[request.run.job] === undefined;
  const runningCount = assessments.filter(
    ({ record }) => record.run?.job !== 'merge' && snapshot.running.includes(keyOf(record.ref)),
  ).length;
  const chosen = assessments
    .filter((each) => isStartable(requestOf(each)))
    .toSorted((a, b) => priorityOf(a) - priorityOf(b))
    .slice(0, Math.max(snapshot.settings.parallel - runningCount, 0));

  return assessments.map((each) => {
    const { record } = each;
    const request = requestOf(each);
    const isMerge = request?.run.job === 'merge' && snapshot.unavailable.merge === undefined;
    if (request && (isMerge || chosen.includes(each)))
      return { ...each, proposal: startJob(record, request, snapshot) };
    const keptRecord = hasBegun(record, snapshot) || request ? record : { ...record, run: undefined };
    const waits =
      request &&
      `It is due for ${jobName(request.run.job, snapshot)}. ${snapshot.unavailable[request.run.job] ?? 'Another job must end first.'}`;
    return { ...each, record: keptRecord, proposal: waits === undefined ? each.proposal : { waits } };
  });
}

const startActions = { merge: 'Merge it', restack: 'Restack it', conflict: 'Resolve its conflict' };

function startJob(record: SubjectRecord, request: JobRequest, snapshot: Snapshot): Decision {
  const { run, reason, effects = [] } = request;
  const { name, decide } = effectsOn(record.ref, snapshot);
  const { job } = run;
  const isSameJob = record.run?.job === job && record.run.labelId === run.labelId;
  const { marker: claimId, startedAt } =
    isSameJob && record.run
      ? record.run
      : { marker: digest(snapshot.seed + keyOf(record.ref)), startedAt: snapshot.now };
  const startAction = isOneOf(jobLabels, job) ? `Run ${name(job)}` : startActions[job];
  const action = hasBegun(record, snapshot) ? 'Take up its work again' : startAction;
  const start = { kind: 'start', on: record.ref, run: { ...run, marker: claimId, startedAt } } as const;
  return decide(action, reason, ...effects, start);
}
