// Runs one job that a pass has started, or resumes it. A result that no journal holds is a `JobEnding` (the only
// kind with a `why`), which the ledger keeps. There `run` is a job, and `marker` is the id of its claim.
import { failed, type Failure, type Result } from '../../model/failure.ts';
import { isOneOf, workLabels } from '../../model/labels.ts';
import { isActive } from '../../model/run.ts';
import type { RunView } from '../../model/views.ts';
import type { Owner } from '../../runtime/owner.ts';
import { runSession } from '../../runtime/session.ts';
import { readAnswerFromTracker } from '../../runtime/tracker-answers.ts';
import { diskFailure } from '../../support/files.ts';
import { publicExplanation, publicQuestion } from '../../workflow/escalations.ts';
import { journalReader } from '../access.ts';
import { recordOf, updateRecord, type JobEnding, type JobRecord, type JobStart } from '../decide/ledger.ts';
import { readLedger, withLedger, type ConductorContext } from '../ledger-store.ts';
import { runRound } from '../rounds/run.ts';
import { reportHealth } from '../run-pass.ts';
import { runComment } from './comment.ts';
import { afterMergeRecorded, runMerge } from './merge.ts';
import { runTicket } from './ticket.ts';

export interface JobEnd {
  /** How the job ended, in one sentence. */
  result: string;
  problem?: Failure;
  /** A pass should follow at once. This is false after a failure, which that pass would only repeat. */
  needsPass: boolean;
}

export async function runJob(context: ConductorContext, start: JobStart): Promise<JobEnd> {
  const end = await beginOrResume(context, start).catch(diskFailure);
  if (failed(end)) {
    const isJobsFault = end.kind !== 'busy' && end.kind !== 'cancelled';
    const change =
      start.run.job === 'merge'
        ? { ending: { kind: 'failed' as const, why: end.cause } }
        : { problem: end.cause };
    const saveFailure = isJobsFault ? await updateJobRecord(context, start, change, end) : undefined;
    return { result: end.cause, problem: saveFailure ?? (isJobsFault ? end : undefined), needsPass: false };
  }
  if ('why' in end) {
    const problem =
      (await updateJobRecord(context, start, { ending: end })) ??
      (start.run.job === 'merge'
        ? await afterMergeRecorded(context, start.ref, end).catch(diskFailure)
        : undefined);
    return { result: end.why, problem, needsPass: !problem && end.kind !== 'dropped' };
  }
  if (end.kind !== 'ticket') return { result: 'There was nothing to do.', needsPass: false };
  const { outcome, escalation, problem, next } = end.ticket;
  const reason = outcome && ('reason' in outcome ? outcome.reason : 'Its answer is posted.');
  const outcomeText = outcome?.kind === 'pull-request' ? outcome.url : reason;
  return { result: problem?.cause ?? escalation?.question ?? outcomeText ?? next, needsPass: !problem };
}

function updateJobRecord(
  context: ConductorContext,
  { ref, run: { marker } }: JobStart,
  change: Partial<JobRecord>,
  problem?: Failure,
): Promise<Result> {
  return withLedger(context, async (store) => {
    if (problem) await reportHealth(context, [problem]);
    const { run } = recordOf(store.ledger, ref);
    if (run?.marker !== marker) return undefined;
    return store.write(updateRecord(store.ledger, ref, { run: { ...run, ...change } }));
  });
}

async function beginOrResume(
  context: ConductorContext,
  start: JobStart,
): Promise<Result<RunView | JobEnding>> {
  const { job, marker, workId = '' } = start.run;
  if (job === 'merge') return runMerge(context, start.ref);
  const readJournal = await journalReader(context.project, context.services);
  const journal = failed(readJournal) ? readJournal : await readJournal(workId);
  if (failed(journal)) return journal;
  const hasBegun = journal.entries.some(({ state }) => state.work.marker === marker);
  const end = await (hasBegun ? resumeJob(context, start.run) : beginJob(context, start, job));
  const isCommentJobEscalated =
    !failed(end) && end.kind === 'ticket' && end.ticket.kind === 'dispatch' && end.ticket.escalation;
  return isCommentJobEscalated ? resumeJob(context, start.run) : end;
}

async function beginJob(
  context: ConductorContext,
  start: JobStart,
  job: Exclude<JobRecord['job'], 'merge'>,
): Promise<Result<RunView | JobEnding>> {
  if (isOneOf(workLabels, job)) return runTicket(context, start, job);
  if (job !== 'needs-rework' && job !== 'restack' && job !== 'conflict')
    return runComment(context, start, job);
  const ledger = await readLedger(context);
  if (failed(ledger)) return ledger;
  const { workId = '', marker } = start.run;
  const { trial: failedTrialMerge } = recordOf(ledger, start.ref);
  const request = { kind: job === 'needs-rework' ? 'rework' : job, marker, trial: failedTrialMerge } as const;
  const end = await runRound(context, workId, request);
  return !failed(end) && 'why' in end ? { kind: 'declined', why: end.why, hold: end.blockingLabel } : end;
}

function resumeJob({ project, services }: ConductorContext, { workId = '', marker }: JobRecord) {
  async function resume(owner: Owner): Promise<Result<unknown>> {
    const state = owner.last()?.state;
    if (state?.work.marker !== marker || !isActive(state)) return undefined;
    const { work, escalation, hold, pending } = state;
    // A comment-only job ('dispatch') has no ticket to ask on. It aborts, and a pass adds `needs-human`.
    if (work.kind === 'dispatch' && escalation)
      return owner.record({
        type: 'abort',
        reason: `${publicQuestion(escalation).replace(/\. [^.]*\?$/, '.')} ${publicExplanation(escalation)}`,
      });
    const answer = await readAnswerFromTracker(services, state);
    if (answer && 'type' in answer) return owner.record(answer);
    const isHaltedByPerson =
      hold?.kind === 'stopped' || (hold?.kind === 'paused' && !hold.failure && !hold.isShutdown);
    return isHaltedByPerson || pending.length === 0 ? undefined : owner.record({ type: 'resume' });
  }
  return runSession(project, services, workId, { begin: resume });
}
