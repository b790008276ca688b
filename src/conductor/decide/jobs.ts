// Decides what a job that has begun needs next: to be resumed, to wait for a person, or to be finished.
// `record` and its job, `run`, are stored in the ledger, and ledger.ts explains each of their keys.
import { isForPulls, isOneOf, jobLabels, sizeLabels, workLabels, type LabelId } from '../../model/labels.ts';
import { nextAction } from '../../model/next-action.ts';
import { isActive } from '../../model/run.ts';
import type { Outcome, State } from '../../model/state.ts';
import type { TicketType } from '../../model/ticket.ts';
import { withoutHookOutput } from '../../support/hook-output.ts';
import { publicQuestion } from '../../workflow/escalations.ts';
import { oneLine } from '../../support/text.ts';
import { formatId, reworkName } from '../../support/ticket-wording.ts';
import { effectsOn, type Proposal, type PassEffect, type Decision } from './decision.ts';
import { usedLabelKey, type Labels } from './labels.ts';
import { keyOf, type SubjectRecord, type JobRecord, type JobEnding } from './ledger.ts';
import { agentApprovalKey } from './pull-request-status.ts';
import { hoursSince, issueRef, pullRef, type Snapshot, type RunSnapshot } from './snapshot.ts';

/** Gives a person time to fix a login or a hook. An earlier retry would pay for the same failure again. */
const retryHours = 0.5;

/** A job that has begun. `labels` is undefined if its subject has been closed. */
interface JobContext {
  record: SubjectRecord;
  run: JobRecord;
  labels: Labels | undefined;
  snapshot: Snapshot;
}

export function hasBegun({ run, ref }: SubjectRecord, snapshot: Snapshot): boolean {
  const key = keyOf(ref);
  if (!run) return false;
  return run.ending !== undefined || snapshot.runs[key] !== undefined || snapshot.running.includes(key);
}

export function proposeForJob(context: JobContext): Proposal {
  const { record, run, labels, snapshot } = context;
  const key = keyOf(record.ref);
  const runSnapshot = snapshot.runs[key];
  if (snapshot.running.includes(key)) return undefined;
  const isLate = hoursSince(run.startedAt, snapshot.now) >= snapshot.settings.escalate.dispatchHours;
  // A run that has an outcome but still cannot update its ticket is finished anyway once it is late.
  if (run.ending || !runSnapshot || !isActive(runSnapshot.state) || (runSnapshot.state.outcome && isLate))
    return finishJob(context, runSnapshot?.state);
  const reason = whyResume(runSnapshot, isLate, snapshot.now);
  if (labels?.blockingLabel)
    return { waits: `It is held by ${effectsOn(record.ref, snapshot).name(labels.blockingLabel)}.` };
  return reason === undefined ? waitForPerson(record, runSnapshot, snapshot) : { run, reason };
}

function whyResume({ state, at, hasAnswer }: RunSnapshot, isLate: boolean, now: string): string | undefined {
  const { hold, escalation, outcome, work } = state;
  if (outcome) return 'It has ended, but must still update its ticket or clean up.';
  const isCommentJob = work.kind === 'dispatch';
  if (escalation && isCommentJob) return 'It has failed, and must be given up.';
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
  const question = escalation ? publicQuestion(escalation) : problem && withoutHookOutput(problem.cause);
  const why = [question ?? 'It waits for a person.', nextAction(state).advice].join(' ');
  const key = `asked ${work.marker} ${escalation ? at : (problem?.kind ?? '')}`;
  if (question === undefined || record.told.includes(key)) return { waits: why };
  const { post, markDone, decide } = effectsOn(record.ref, snapshot);
  return decide('Escalate', why, post(key, why, true), markDone(key));
}

/** The labels from which `detectType` later reads the type. */
const typeLabels: Record<TicketType, string | undefined> = {
  code: undefined,
  feature: 'feature',
  bug: 'bug',
  refactor: 'refactor',
  discovery: 'discovery',
  design: 'design',
  doc: 'documentation',
};

type FollowUp = { reason: string; effects: (PassEffect | false | undefined)[] };

/** Removes the label of a job that has ended, and adds the labels for the next jobs. */
function finishJob(context: JobContext, state: State | undefined): Decision {
  const { record, run, labels, snapshot } = context;
  const { name, remove, markDone, update, decide } = effectsOn(record.ref, snapshot);
  const { job } = run;
  const { reason, effects } = state?.outcome
    ? afterOutcome(context, state, state.outcome)
    : afterEnding(context, run.ending ?? { kind: 'dropped', why: 'Its work is gone.' });
  const label = isOneOf(jobLabels, job) ? job : undefined;
  // A label that was applied again while the job ran asks for another job, so it stays.
  const wasReapplied = label && ![undefined, run.labelId].includes(labels?.find(label)?.id);
  const keepsLabel = wasReapplied || (!state?.outcome && run.ending?.kind === 'dropped');
  const markUsed = label && !keepsLabel && run.labelId !== undefined && markDone(usedLabelKey(run.labelId));
  const addedLabels = effects.flatMap((effect) =>
    effect && effect.kind === 'label' && effect.isOn ? effect.name : [],
  );
  const action = `End ${label ? name(label) : `the ${job === 'conflict' ? 'merge of its base' : job}`}${addedLabels.length > 0 ? `, and add ${[...new Set(addedLabels)].join(', ')}` : ''}`;
  const removal = label && !keepsLabel && remove(label);
  return decide(action, reason, removal, ...effects, markUsed, update({ run: undefined }));
}

/** What follows a job whose result is in the ledger, because it wrote no journal. */
function afterEnding({ record, run, labels, snapshot }: JobContext, ending: JobEnding): FollowUp {
  const { kind, why, hold: blockingLabel, output } = ending;
  const effects = effectsOn(record.ref, snapshot);
  const head = record.version?.head ?? '';
  const countFailure = effects.update({ setbacks: (record.setbacks ?? 0) + 1 });
  const adviceStart =
    record.ticket === undefined
      ? 'Fix it, and remove'
      : `Swap ${effects.name('needs-human')} for ${effects.name('needs-rework')}, or fix it and remove`;
  const advice = output === undefined ? undefined : `${adviceStart} ${effects.name('needs-human')}.`;
  const followUps: Record<JobEnding['kind'], PassEffect[]> = {
    merged: [],
    dropped: run.job === 'merge' ? [countFailure] : [],
    queued: [effects.update({ handedOver: { head, at: snapshot.now } })],
    failed: [countFailure],
    declined: blockingLabel
      ? effects.blockWithLabel(blockingLabel, run.marker, why, advice)
      : [effects.comment(run.marker, why)],
  };
  const trial = run.job === 'merge' && output !== undefined && effects.update({ trial: { head, output } });
  return { reason: why, effects: labels ? [trial, ...followUps[kind]] : [] };
}

function afterOutcome(context: JobContext, state: State, outcome: Outcome): FollowUp {
  const { record, run, labels, snapshot } = context;
  const { name, post, blockWithLabel } = effectsOn(record.ref, snapshot);
  if (outcome.kind === 'comment') return afterComment(context, state, outcome);
  if (outcome.kind === 'pull-request') return afterPush(context, state, outcome);
  const why = 'reason' in outcome ? outcome.reason : 'failure' in outcome ? outcome.failure.cause : '';
  const what =
    outcome.kind === 'given-back'
      ? 'It is too vague to act on.'
      : `The ${state.work.rework ? reworkName(state.work.rework) : 'work'} was given up.`;
  const reason = `${what} ${oneLine(why, 1000)}`.trim();
  // The ticket's status comment has reported this already, and the ticket is back in its list.
  if (isOneOf(workLabels, run.job) || !labels) return { reason, effects: [post(run.marker, reason)] };
  const publicReason = run.job === 'security-agent' ? 'The security review could not be done.' : reason;
  if (!isOneOf(jobLabels, run.job))
    return { reason: publicReason, effects: blockWithLabel('needs-restack', run.marker, publicReason) };
  const advice = `To try again, apply ${name(run.job)} again before you remove ${name('needs-human')}. Otherwise it goes on without.`;
  return { reason: publicReason, effects: blockWithLabel('needs-human', run.marker, publicReason, advice) };
}

/** The label that `conductor.chains` says must follow this job. */
function chainedLabel({ job }: JobRecord, { settings }: Snapshot): LabelId | undefined {
  return isOneOf(jobLabels, job) ? settings.chains[job] : undefined;
}

function afterPush(
  { record, run, snapshot }: JobContext,
  { work, isUnproven, isAnswerOnly, conflict }: State,
  { number, url }: Extract<Outcome, { kind: 'pull-request' }>,
): FollowUp {
  const { post } = effectsOn(record.ref, snapshot);
  const pushedText = {
    rework: isAnswerOnly
      ? 'Its questions are answered.'
      : `${work.rework?.isUncounted ? 'A follow-up' : `Rework ${work.rework?.count ?? 0}`} is pushed.`,
    conflict: `Its conflict with ${work.base} is resolved.`,
    restack: `It is restacked on ${work.base}.`,
  };
  const reason = work.rework
    ? pushedText[work.rework.kind]
    : `Its pull request is ${number === undefined ? 'written' : `open: ${url}`}`;
  const announcement = post(run.marker, reason);
  if (number === undefined) return { reason, effects: [announcement] };
  const pull = snapshot.forge?.pulls.find((each) => each.number === number);
  const { add, update } = effectsOn(pullRef(pull ?? { number, url, title: work.title }), snapshot);
  const next = chainedLabel(run, snapshot);
  const isOpenAndProven = (pull?.state ?? 'open') === 'open' && !isUnproven;
  const hasNewDiff = work.rework?.kind === 'rework' ? !isAnswerOnly : conflict !== undefined;
  // The agent reviews a later version only if it reviewed the earlier one.
  const wantsReview = work.rework ? hasNewDiff && record.told.includes('reviewed') : true;
  const nextJobs = isOpenAndProven ? [next && add(next), wantsReview && add('review-agent')] : [];
  return { reason, effects: [announcement, update({ ticket: work.id }), ...nextJobs] };
}

function afterComment(
  { record, run, labels, snapshot }: JobContext,
  { work }: State,
  { type, size, parts: subIssues = [], isRefusal: foundProblem }: Extract<Outcome, { kind: 'comment' }>,
): FollowUp {
  const { add, remove, update, markDone, post } = effectsOn(record.ref, snapshot);
  if (!labels) return { reason: 'It is done, and the issue or pull request is closed.', effects: [] };
  const nextLabel = foundProblem ? undefined : chainedLabel(run, snapshot);
  const addNextLabel = nextLabel && (record.ref.kind === 'issue' || isForPulls(nextLabel)) && add(nextLabel);

  if (run.job === 'review-agent') {
    const { version: lastSeen } = record;
    if (lastSeen?.head !== work.subject?.head || !lastSeen)
      return {
        reason: 'It was pushed to during the review, whose verdict therefore decides nothing.',
        effects: [],
      };
    const approvals = { ...record.approvals, [agentApprovalKey]: foundProblem ? null : lastSeen };
    const mayAddNextLabel = nextLabel !== 'merge-ready' || lastSeen.risks.length === 0;
    const reason = foundProblem
      ? 'The reviewer asks for changes.'
      : 'The reviewer found nothing that must change.';
    const nextJob = foundProblem ? add('needs-rework') : mayAddNextLabel && addNextLabel;
    return { reason, effects: [markDone('reviewed'), update({ approvals }), nextJob] };
  }
  if (size) {
    const label = `complexity:${size}` as const;
    const name = type && typeLabels[type];
    const removeOtherSizes = sizeLabels.filter((each) => each !== label && labels.has(each)).map(remove);
    const addTypeLabel: PassEffect | undefined =
      name === undefined ? undefined : { kind: 'label', on: record.ref, name, isOn: true };
    return {
      reason: `It is ${type ?? 'code'}, ${size}.`,
      effects: [addTypeLabel, ...removeOtherSizes, add(label), addNextLabel, add('triaged')],
    };
  }
  if (subIssues.length > 0) {
    const reason = `It is split into ${subIssues.map(({ id }) => formatId(id)).join(', ')}.`;
    const readied = subIssues.flatMap((part) => {
      const listedIssue = snapshot.board?.issues.find(({ id }) => id === part.id);
      const effects = effectsOn(issueRef(listedIssue ?? { ...part, title: '', url: '' }), snapshot);
      return [effects.markDone('seen'), effects.add(`complexity:${part.size}`), effects.add('triaged')];
    });
    const partsLeft = subIssues.map(({ id }) => id);
    return { reason, effects: [update({ partsLeft }), post(run.marker, reason), ...readied, addNextLabel] };
  }
  return { reason: 'Its answer is posted.', effects: [foundProblem && add('needs-human'), addNextLabel] };
}
