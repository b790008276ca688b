// Alerts tell a person, once, about an issue or pull request that is stuck or risky. They do not block it.
import { labelIdOf, isOneOf, sizeLabels } from '../../model/labels.ts';
import { inline } from '../../support/markdown.ts';
import { plural } from '../../support/text.ts';
import { effectsOn, type Decision } from './decision.ts';
import type { SubjectRecord } from './ledger.ts';
import { noCi, type PullRequestStatus } from './pull-request-status.ts';
import { hoursSince, type IssueSnapshot, type Snapshot } from './snapshot.ts';

/**
 * `isComment` also posts the alert as a comment. The alerts for late and idle subjects leave it out, since a
 * comment would count as activity, or repeat a question that is there already.
 */
type Alert = false | undefined | '' | { key: string; why: string; isComment?: boolean };

const maxMergeFailures = 3;

const span = (hours: number) =>
  hours > 24 && hours % 24 === 0 ? plural(hours / 24, 'day') : plural(hours, 'hour');

function raiseAlerts(record: SubjectRecord, snapshot: Snapshot, alerts: Alert[]): Decision[] {
  const { post, comment, markDone, decide } = effectsOn(record.ref, snapshot);
  return alerts.flatMap((alert) => {
    if (!alert || record.told.includes(alert.key)) return [];
    const { key, why, isComment } = alert;
    return decide(
      'Escalate',
      why,
      isComment && comment(key, inline(why)),
      post(key, why, true),
      markDone(key),
    );
  });
}

function lateAlert({ run }: SubjectRecord, { now, settings: { escalate } }: Snapshot): Alert {
  const isLate = run && hoursSince(run.startedAt, now) >= escalate.dispatchHours;
  const why = `Its job has had no result for ${span(escalate.dispatchHours)}. ${run?.problem ?? ''}`.trim();
  return isLate && { key: `late ${run.marker}`, why };
}

function idleAlert(
  { run }: SubjectRecord,
  updatedAt: string | undefined,
  { now, settings }: Snapshot,
): Alert {
  const { idleHours } = settings.escalate;
  const isIdle = !run && updatedAt && hoursSince(updatedAt, now) >= idleHours;
  return isIdle && { key: `idle ${updatedAt}`, why: `Nothing has happened to it for ${span(idleHours)}.` };
}

export function alertsForIssue(
  issue: IssueSnapshot,
  record: SubjectRecord,
  snapshot: Snapshot,
  isUnderWay: (id: string) => boolean,
): Decision[] {
  const { applied = [] } = issue.provenance ?? {};
  const labelIds = issue.labels.map((name) => labelIdOf(name, snapshot.settings.labels));
  // A label that only an outsider applied must not raise an alert.
  const isAccepted = record.told.includes('seen') || applied.some(({ isByCollaborator }) => isByCollaborator);
  const isManaged =
    record.partsLeft !== undefined || (isAccepted && labelIds.some((id) => id && !isOneOf(sizeLabels, id)));
  const isIdle = isManaged && !issue.blockers.some(isUnderWay);
  const idle = isIdle && idleAlert(record, issue.updatedAt, snapshot);
  return raiseAlerts(record, snapshot, [lateAlert(record, snapshot), idle]);
}

/** Obstacles that keep a pull request out of the queue, so that no other message would mention them. */
function stalledAlerts({ pull, record, checks, details, isApproved }: PullRequestStatus): Alert[] {
  const outsiderChangeRequests = details.reviews.filter(
    ({ approves, isByCollaborator }) => !approves && !isByCollaborator,
  );
  const why =
    'It is approved, but someone without write access has asked for changes. Dismiss that review to go on.';
  return [
    isApproved && outsiderChangeRequests.length > 0 && { key: 'outsider-objects', why },
    isApproved && checks === 'unknown' && { key: `no-ci ${pull.head}`, why: details.checksProblem ?? noCi },
    (record.setbacks ?? 0) >= maxMergeFailures && {
      key: 'setbacks',
      why: `It could not be merged in ${maxMergeFailures} attempts. The base may move faster than the checks run.`,
    },
  ];
}

export function alertsForPull(status: PullRequestStatus, snapshot: Snapshot): Decision[] {
  const { pull, record, checks } = status;
  const { redHours } = snapshot.settings.escalate;
  const { redSince, version } = record;
  const risks = (version?.risks ?? []).map((why) => ({ key: `risk ${why.replace(/\d+/g, '')}`, why }));
  const isCiStuck = redSince && checks === 'failed' && hoursSince(redSince, snapshot.now) >= redHours;
  return raiseAlerts(record, snapshot, [
    lateAlert(record, snapshot),
    isCiStuck && {
      key: `red-since ${redSince}`,
      why: `Its CI has been red for ${span(redHours)}.`,
      isComment: true,
    },
    ...risks.map((risk) => ({ ...risk, isComment: true })),
    ...(snapshot.settings.merge ? stalledAlerts(status) : []),
    idleAlert(record, pull.updatedAt, snapshot),
  ]);
}
