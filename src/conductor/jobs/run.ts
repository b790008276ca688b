// Runs what a pass has started. Whatever its journal does not say of how it ended goes into the ledger.
import { failed, type Failure, type Result } from '../../model/failure.ts';
import { isOneOf, workLabels } from '../../model/labels.ts';
import type { RunView } from '../../model/views.ts';
import { isActive } from '../../model/work.ts';
import { answerOnCard } from '../../runtime/card-answers.ts';
import type { Owner } from '../../runtime/owner.ts';
import { runSession } from '../../runtime/session.ts';
import { diskFailure } from '../../support/files.ts';
import { whyForTheBoard } from '../../workflow/escalations.ts';
import { journalReader } from '../access.ts';
import { itemOf, withItem, type Ending, type Run } from '../decide/ledger.ts';
import { readLedger, withBooks, type Stage } from '../ledger-store.ts';
import { runRound } from '../rounds/run.ts';
import { reportHealth, type Start } from '../run-pass.ts';
import { runComment } from './comment.ts';
import { afterMergeRecorded, runMerge } from './merge.ts';
import { runTicket } from './ticket.ts';

export interface JobEnd {
  /** In one sentence. */
  result: string;
  problem?: Failure;
  /** Something has changed that a pass should see at once. After a failure, that would only repeat it. */
  hasMoved: boolean;
}

export async function runJob(stage: Stage, start: Start): Promise<JobEnd> {
  const end = await work(stage, start).catch(diskFailure);
  if (failed(end)) {
    const isOwnFault = end.kind !== 'busy' && end.kind !== 'cancelled';
    const change =
      start.run.job === 'merge'
        ? { ending: { kind: 'failed' as const, why: end.cause } }
        : { problem: end.cause };
    const unsaved = isOwnFault ? await record(stage, start, change, end) : undefined;
    return { result: end.cause, problem: unsaved ?? (isOwnFault ? end : undefined), hasMoved: false };
  }
  if ('why' in end) {
    const problem =
      (await record(stage, start, { ending: end })) ??
      (start.run.job === 'merge'
        ? await afterMergeRecorded(stage, start.ref, end).catch(diskFailure)
        : undefined);
    return { result: end.why, problem, hasMoved: !problem && end.kind !== 'dropped' };
  }
  if (end.kind !== 'ticket') return { result: 'There was nothing to do.', hasMoved: false };
  const { outcome, escalation, problem, next } = end.ticket;
  const result =
    problem?.cause ??
    escalation?.question ??
    (outcome?.kind === 'pull-request'
      ? outcome.url
      : outcome && 'reason' in outcome
        ? outcome.reason
        : outcome && 'Its answer is posted.') ??
    next;
  return { result, hasMoved: !problem };
}

function record(
  stage: Stage,
  { ref, run: { marker } }: Start,
  change: Partial<Run>,
  problem?: Failure,
): Promise<Result> {
  return withBooks(stage, async (books) => {
    if (problem) await reportHealth(stage, [problem]);
    const item = itemOf(books.ledger, ref);
    return item.run?.marker === marker
      ? books.write(withItem(books.ledger, { ...item, run: { ...item.run, ...change } }))
      : undefined;
  });
}

async function work(stage: Stage, start: Start): Promise<Result<RunView | Ending>> {
  const { job, marker, workId = '' } = start.run;
  if (job === 'merge') return runMerge(stage, start.ref);
  const read = await journalReader(stage.project, stage.services);
  const journal = failed(read) ? read : await read(workId);
  if (failed(journal)) return journal;
  const hasBegun = journal.entries.some(({ state }) => state.work.marker === marker);
  const end = await (hasBegun ? goOn(stage, start.run) : begin(stage, start, job));
  const isStuck =
    !failed(end) && end.kind === 'ticket' && end.ticket.kind === 'dispatch' && end.ticket.escalation;
  return isStuck ? goOn(stage, start.run) : end;
}

async function begin(
  stage: Stage,
  start: Start,
  job: Exclude<Run['job'], 'merge'>,
): Promise<Result<RunView | Ending>> {
  if (isOneOf(workLabels, job)) return runTicket(stage, start, job);
  if (job !== 'needs-rework' && job !== 'restack') return runComment(stage, start, job);
  const ledger = await readLedger(stage);
  if (failed(ledger)) return ledger;
  const { workId = '', marker } = start.run;
  const order = {
    kind: job === 'restack' ? job : 'rework',
    marker,
    trial: itemOf(ledger, start.ref).trial,
  } as const;
  const end = await runRound(stage.project, stage.services, workId, order);
  return !failed(end) && 'why' in end ? { ...end, kind: 'declined' } : end;
}

function goOn({ project, services }: Stage, { workId = '', marker }: Run): Promise<Result<RunView>> {
  async function resume(owner: Owner): Promise<Result<unknown>> {
    const state = owner.last()?.state;
    if (state?.work.marker !== marker || !isActive(state)) return undefined;
    const { work, escalation, hold, pending } = state;
    // It has no card to ask on. Its item is held instead, and a new label runs it again.
    if (work.kind === 'dispatch' && escalation)
      return owner.record({
        type: 'abort',
        reason: `${escalation.question.replace(/\. [^.]*\?$/, '.')} ${whyForTheBoard(escalation)}`,
      });
    const answer = await answerOnCard(services, state);
    if (answer && 'type' in answer) return owner.record(answer);
    const isPersons =
      hold?.kind === 'stopped' || (hold?.kind === 'paused' && !hold.failure && !hold.isShutdown);
    return isPersons || pending.length === 0 ? undefined : owner.record({ type: 'resume' });
  }
  return runSession(project, services, workId, { begin: resume });
}
