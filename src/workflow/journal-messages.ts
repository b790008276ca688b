import type { Event, EventOf } from '../model/event.ts';
import type { PullRequest } from '../model/ports/forge.ts';
import { routineMessages } from '../model/progress.ts';
import { isDelivered, maxAttempts, maxReworks, startCommitOf } from '../model/run.ts';
import type { Rework, State, RunSpec } from '../model/state.ts';
import { findStep, type RunStep } from '../model/steps.ts';
import { oneLine, plural, shortId } from '../support/text.ts';
import { localDay, localTime } from '../support/time.ts';

/** The message of a journal entry, which is also its line in the log. */
export function describeEvent(before: State, state: State, event: Event): string {
  const isNewQuestion = state.escalation && !before.escalation;
  return oneLine(`${messageFor(before, state, event)}${isNewQuestion ? ' A person must decide.' : ''}`, 1200);
}

function messageFor(before: State, state: State, event: Event): string {
  const { work } = state;
  const step = findStep(before, 'step' in event ? event.step : undefined);
  const label = step ? `[${step.label}]` : '';
  switch (event.type) {
    case 'claim':
      if (work.rework) return describeReworkStart(work, work.rework);
      return `${work.card ? `Claimed ${work.type} ticket` : 'Began'} ${work.id}: ${work.title}`;
    case 'card-taken':
      return `Moved the ticket to ${work.card?.lists.doing.name ?? 'the doing list'}`;
    case 'claim-refused':
      return `Could not claim the ticket: ${event.failure.cause}`;
    case 'prepared':
      if (work.kind === 'dispatch') return `Reading ${shortId(startCommitOf(work))}`;
      return `Branch ${work.branch} is ready, from ${work.rework?.branch ?? work.adopted?.from ?? work.base} at ${shortId(startCommitOf(work))}`;
    case 'step-started':
      return `${label} ${step ? describeStepStart(state, step) : ''}`;
    case 'edited-by-hand':
      return `${label} Keeping the edits made by hand to ${event.files.slice(0, 10).join(', ')}`;
    case 'step-done':
      return `${label} ${event.summary}`;
    case 'step-objected':
      return `${label} ${event.summary}. ${describeSendBack(before, state, step)} ${event.objection}`;
    case 'parts-clashed':
      return `${label} ${plural(event.parts.length, 'part')} could not be joined, and will be built one after another${event.files.length > 0 ? `. They conflict in ${event.files.slice(0, 10).join(', ')}` : ''}`;
    case 'step-skipped':
      return `${label} Skipped, since the agent is manual`;
    case 'step-failed':
      return `${label} Failed. ${event.failure.cause}`;
    case 'step-malformed':
      return `${label} The answer could not be used: ${event.problem}`;
    case 'handed-over':
      return `${label} Waiting for you to make the change`;
    case 'given-back':
      return `Given back as too vague: ${event.reason}`;
    case 'blocked':
      return `${label} ${event.detail}`;
    case 'committed':
      return `[Gate] ${state.isUnproven ? 'Publishing unproven' : 'Proving'} commit ${shortId(event.commit)}`;
    case 'rules-passed':
      return '[Gate] All automatic rules passed. The review is next';
    case 'gate-passed':
      return `[Gate] Commit ${shortId(event.commit)} passed`;
    case 'gate-failed':
      return `[Gate] ${didUseAttempt(before, state) ? `Attempt ${before.attempt} of ${maxAttempts} failed.` : 'Not proven yet. This does not count as an attempt.'} ${event.findings.slice(0, 3).join(' ')}`;
    case 'proof-voided':
      return '[Gate] The worktree changed after the gate passed, so the proof no longer applies.';
    case 'commented':
      return `Nothing is published until a new comment has been read. ${event.detail}`;
    case 'base-changed':
      return event.by === 'rebase'
        ? `[Gate] ${work.base} was force-pushed, so the ticket's commits must move to its new history.`
        : `[Gate] ${work.base} has new commits, and the checks fail when the change is merged with them.`;
    case 'base-followed':
      return `[Gate] ${event.by === 'rebase' ? 'Rebased onto' : 'Merged in'} ${work.base} at ${shortId(event.baseCommit)}`;
    case 'pushed':
      return event.remote
        ? `Pushed ${work.rework?.branch ?? work.branch} to ${event.remote}${event.warning ? `. ${event.warning}` : ''}`
        : `No remote to push ${work.branch} to`;
    case 'opened':
      if (work.rework) return `Updated pull request ${event.pullRequest.url}`;
      return [describeOpened(event.pullRequest), ...event.warnings].join(' ');
    case 'concluded':
      return `Done, on the branch ${work.branch}`;
    case 'posted':
      return 'Posted the answer';
    case 'overtaken':
      return `Given up. ${event.reason}`;
    case 'settled':
      return `The pull request was ${event.fate}`;
    case 'released':
      if (isDelivered(state.outcome) || work.kind === 'dispatch') return 'Freed the worktree';
      return `Freed the worktree; ${event.isBranchKept ? `branch KEPT: ${work.branch}` : 'no branch is left, as it had no commits'}`;
    case 'card-updated':
      return event.warning ?? routineMessages['card-updated'];
    case 'remembered':
      return event.warning ?? (event.about === 'retro' ? 'Wrote the retro' : routineMessages.remembered);
    case 'spent':
      return 'Recorded the cost of the stopped work';
    case 'effect-failed':
      return describeEffectFailure(state, event);
    case 'answer':
      return `Answered "${event.option}"${event.by ? ` on the ticket, by ${event.by}` : ''}${event.note ? `: ${event.note}` : ''}`;
    case 'abort':
      return `Aborted${event.reason ? `: ${event.reason}` : ''}`;
    case 'verify':
      return 'Asked to verify';
    case 'resume':
      return 'Resumed';
    case 'pause':
      return 'Paused';
    case 'wake':
      return 'The wait is over';
  }
}

function describeReworkStart({ id, base }: RunSpec, { kind, count, pull }: Rework): string {
  return kind === 'restack'
    ? `Restacking ticket ${id} on ${base}`
    : `Began rework ${count} of ${maxReworks} on pull request #${pull.number}`;
}

function describeStepStart({ attempt, work }: State, { role, action, joins, part, writes }: RunStep): string {
  if (joins) return 'Joining the parts';
  if (role === undefined) return action?.endsWith('skill') ? 'Checking' : 'Assembling';
  const count = writes && work.kind !== 'skill' ? `, attempt ${attempt} of ${maxAttempts}` : '';
  return `The ${role === 'security' ? 'security reviewer' : role} is at work${part ? ` on ${part.name}` : ''}${count}`;
}

function describeSendBack(before: State, state: State, step: RunStep | undefined): string {
  const backsIn = ({ steps }: State) => steps[step?.id ?? '']?.backs ?? 0;
  if (!step?.back || backsIn(state) === backsIn(before)) return 'The work cannot be sent back again.';
  return `Back to ${findStep(state, step.back.to)?.label ?? ''}, ${backsIn(state)} of ${plural(step.back.times, 'time')}.`;
}

function describeOpened({ url, number }: PullRequest): string {
  return number === undefined ? 'Wrote the pull request as pull-request.md' : `Opened pull request ${url}`;
}

function describeEffectFailure(
  { hold, pending }: State,
  { failure, effect, at }: EventOf<'effect-failed'>,
): string {
  if (pending.some(({ id, deferred }) => id === effect && deferred))
    return `Left for later: ${failure.cause}`;
  if (hold?.kind !== 'waiting') return `Paused: ${failure.cause}`;
  const day = localDay(hold.until) === localDay(at) ? '' : `${localDay(hold.until)} `;
  return `Waiting until ${day}${localTime(hold.until)} (this does not count as an attempt): ${failure.cause}`;
}

function didUseAttempt(before: State, { attempt, escalation }: State): boolean {
  return attempt > before.attempt || escalation?.reason === 'attempts';
}
