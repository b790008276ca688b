// Decides what a job that has begun needs next: to be resumed, to wait for a person, or to be finished.
import { nextAction } from '../../model/next-action.ts';
import { isActive } from '../../model/run.ts';
import { withoutHookOutput } from '../../support/hook-output.ts';
import { effectsOn, type Proposal } from './decision.ts';
import { finishJob } from './finished-jobs.ts';
import type { Labels } from './labels.ts';
import { keyOf, type SubjectRecord, type JobRecord } from './ledger.ts';
import { hoursSince, type Snapshot, type RunSnapshot } from './snapshot.ts';

/** Gives a person time to fix a login or a hook. An earlier retry would pay for the same failure again. */
const retryHours = 0.5;

export function hasBegun({ run, ref }: SubjectRecord, snapshot: Snapshot): boolean {
  const key = keyOf(ref);
  return (
    run !== undefined &&
    (run.ending !== undefined || snapshot.runs[key] !== undefined || snapshot.running.includes(key))
  );
}

export function proposeForJob(
  record: SubjectRecord,
  run: JobRecord,
  labels: Labels | undefined,
  snapshot: Snapshot,
): Proposal {
  const key = keyOf(record.ref);
  const work = snapshot.runs[key];
  if (snapshot.running.includes(key)) return undefined;
  const isLate = hoursSince(run.startedAt, snapshot.now) >= snapshot.settings.escalate.dispatchHours;
  // A run that has an outcome but still cannot update its ticket is finished anyway once it is late.
  if (run.ending || !work || !isActive(work.state) || (work.state.outcome && isLate))
    return finishJob(record, run, work?.state, labels, snapshot);
  const reason = whyResume(work, isLate, snapshot);
  if (labels?.hold) return { waits: `It is held by ${effectsOn(record.ref, snapshot).name(labels.hold)}.` };
  return reason === undefined ? waitForPerson(record, work, snapshot) : { run, reason };
}

function whyResume(
  { state, at, hasAnswer }: RunSnapshot,
  isLate: boolean,
  { now }: Snapshot,
): string | undefined {
  const { hold, escalation, outcome, work } = state;
  if (outcome) return 'It has ended, but must still update its ticket or clean up.';
  if (escalation && work.kind === 'dispatch') return 'It has failed, and must be given up.';
  if (hasAnswer) return 'Its question is answered on the ticket.';
  if (escalation && state.pending.length > 0) return 'Its question is not on the ticket yet.';
  if (!hold || hold.kind === 'waiting') return 'The process that ran it is gone.';
  if (hold.kind !== 'paused') return undefined;
  if (hold.isShutdown) return 'The process that ran it was stopped.';
  const mayRetry =
    hold.failure && hold.failure.kind !== 'budget' && !isLate && hoursSince(at, now) >= retryHours;
  return mayRetry ? 'What paused it may be fixed by now.' : undefined;
}

function waitForPerson(record: SubjectRecord, { state, at }: RunSnapshot, snapshot: Snapshot): Proposal {
  const { hold, escalation, work } = state;
  const problem = hold?.kind === 'paused' ? hold.failure : undefined;
  const question = escalation?.question ?? (problem && withoutHookOutput(problem.cause));
  const why = [question ?? 'It waits for a person.', nextAction(state).advice].join(' ');
  const key = `asked ${work.marker} ${escalation ? at : (problem?.kind ?? '')}`;
  if (question === undefined || record.told.includes(key)) return { waits: why };
  const { post, markDone, decide } = effectsOn(record.ref, snapshot);
  return decide('Escalate', why, post(key, why, true), markDone(key));
}
