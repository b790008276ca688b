import type { Event, EventOf } from '../model/event.ts';
import type { PullRequest } from '../model/ports/forge.ts';
import { routineMessages } from '../model/progress.ts';
import { deliveredBranchOf, isDelivered, maxAttempts, maxReworks, startCommitOf } from '../model/run.ts';
import type { Rework, State, RunSpec } from '../model/state.ts';
import { findStep, type RunStep } from '../model/steps.ts';
import { oneLine, plural, shortId } from '../support/text.ts';
import { localDay, localTime } from '../support/time.ts';

/** The message of a journal entry, which is also its line in the log. */
export function describeEvent(before: State, state: State, event: Event): string {
  const step = findStep(before, 'step' in event ? event.step : undefined);
  const situation = { before, state, work: state.work, step, label: step ? `[${step.label}]` : '' };
  const message = (messages[event.type] as DescribeEvent<Event['type']>)(event, situation);
  const isNewQuestion = state.escalation && !before.escalation;
  return oneLine(`${message}${isNewQuestion ? ' A person must decide.' : ''}`, 1200);
}

interface Situation {
  before: State;
  state: State;
  work: RunSpec;
  step: RunStep | undefined;
  /** The step's label in brackets, or nothing if the event is about no step. */
  label: string;
}

type DescribeEvent<Type extends Event['type']> = (event: EventOf<Type>, situation: Situation) => string;

const messages: { [Type in Event['type']]: DescribeEvent<Type> } = {
  claim: (_event, { work }) =>
    work.rework
      ? describeReworkStart(work, work.rework)
      : `${work.card ? `Claimed ${work.type} ticket` : 'Began'} ${work.id}: ${work.title}`,
  'card-taken': (_event, { work }) =>
    `Moved the ticket to ${work.card?.lists.doing.name ?? 'the doing list'}`,
  'claim-refused': ({ failure }) => `Could not claim the ticket: ${failure.cause}`,
  prepared: (_event, { work }) =>
    work.kind === 'dispatch'
      ? `Reading ${shortId(startCommitOf(work))}`
      : `Branch ${work.branch} is ready, from ${work.rework?.branch ?? work.adopted?.from ?? work.base} at ${shortId(startCommitOf(work))}`,
  'step-started': (_event, { label, state, step }) =>
    `${label} ${step ? describeStepStart(state, step) : ''}`,
  'edited-by-hand': ({ files }, { label }) => `${label} Keeping the edits made by hand to ${firstTen(files)}`,
  'step-done': ({ summary }, { label }) => `${label} ${summary}`,
  'step-objected': ({ summary, objection }, situation) =>
    `${situation.label} ${summary}. ${describeSendBack(situation)} ${objection}`,
  'parts-clashed': ({ parts, files }, { label }) =>
    `${label} ${plural(parts.length, 'part')} could not be joined, and will be built one after another${files.length > 0 ? `. They conflict in ${firstTen(files)}` : ''}`,
  'step-skipped': (_event, { label }) => `${label} Skipped, since the agent is manual`,
  'step-failed': ({ failure }, { label }) => `${label} Failed. ${failure.cause}`,
  'step-malformed': ({ problem }, { label }) => `${label} The answer could not be used: ${problem}`,
  'handed-over': (_event, { label }) => `${label} Waiting for you to make the change`,
  'given-back': ({ reason }) => `Given back as too vague: ${reason}`,
  blocked: ({ detail }, { label }) => `${label} ${detail}`,
  committed: ({ commit }, { state }) =>
    `[Gate] ${state.isUnproven ? 'Publishing unproven' : 'Proving'} commit ${shortId(commit)}`,
  'rules-passed': () => '[Gate] All automatic rules passed. The review is next',
  'gate-passed': ({ commit }) => `[Gate] Commit ${shortId(commit)} passed`,
  'gate-failed': ({ findings }, situation) =>
    `[Gate] ${describeAttempt(situation)} ${findings.slice(0, 3).join(' ')}`,
  'proof-voided': () => '[Gate] The worktree changed after the gate passed, so the proof no longer applies.',
  commented: ({ detail }) => `Nothing is published until a new comment has been read. ${detail}`,
  'base-changed': ({ by, conflicts }, { work }) =>
    by === 'rebase'
      ? `[Gate] ${work.base} was force-pushed, so the ticket's commits must move to its new history.`
      : `[Gate] ${work.base} has new commits, and ${conflicts ? `the change conflicts with them in ${firstTen(conflicts)}` : 'the checks fail when the change is merged with them'}.`,
  'base-conflicted': ({ baseCommit, conflict }, { work }) =>
    `[Gate] Merged in ${work.base} at ${shortId(baseCommit)}. Resolving ${firstTen(conflict.files.map(({ path }) => path))} does not count as an attempt.`,
  unchanged: ({ commit }) =>
    `The questions are answered. Nothing changed, so commit ${shortId(commit)} is still proven`,
  'work-saved': () => 'The work so far is saved, and the worktree is yours',
  'base-followed': ({ by, baseCommit }, { work }) =>
    `[Gate] ${by === 'rebase' ? 'Rebased onto' : 'Merged in'} ${work.base} at ${shortId(baseCommit)}`,
  pushed({ remote, warning }, { work: { branch, rework }, state: { commit } }) {
    if (!remote) return `No remote to push ${branch} to`;
    if (rework && rework.head === commit) return `${rework.branch} has no new commit to push`;
    return `Pushed ${rework?.branch ?? branch} to ${remote}${warning ? `. ${warning}` : ''}`;
  },
  opened: ({ pullRequest, warnings }, { work }) =>
    work.rework?.pull
      ? `Updated pull request ${pullRequest.url}`
      : [describeOpened(pullRequest), ...warnings].join(' '),
  concluded: (_event, { work }) => `Done, on the branch ${deliveredBranchOf(work)}`,
  posted: () => 'Posted the answer',
  overtaken: ({ reason }) => `Given up. ${reason}`,
  settled: ({ fate }) => `The pull request was ${fate}`,
  released: ({ isBranchKept }, { state, work }) =>
    isDelivered(state.outcome) || work.kind === 'dispatch'
      ? 'Freed the worktree'
      : `Freed the worktree; ${isBranchKept ? `branch KEPT: ${work.branch}` : 'no branch is left, as it had no commits'}`,
  'card-updated': ({ warning }) => warning ?? routineMessages['card-updated'],
  remembered: ({ warning, about }) =>
    warning ?? (about === 'retro' ? 'Wrote the retro' : routineMessages.remembered),
  spent: () => 'Recorded the cost of the stopped work',
  'effect-failed': describeEffectFailure,
  answer: ({ option, by, note }) =>
    `Answered "${option}"${by ? ` on the ticket, by ${by}` : ''}${note ? `: ${note}` : ''}`,
  abort: ({ reason }) => `Aborted${reason ? `: ${reason}` : ''}`,
  tell: ({ text }) => `Told: ${text}`,
  'take-over': () => 'Taken over by a person',
  verify: () => 'Asked to verify',
  resume: () => 'Resumed',
  pause: () => 'Paused',
  wake: () => 'The wait is over',
};

const firstTen = (files: string[]) => files.slice(0, 10).join(', ');

function describeReworkStart(
  { id, base }: RunSpec,
  { kind, count, pull, branch, isUncounted }: Rework,
): string {
  const subject = pull ? `pull request #${pull.number}` : `the branch ${branch}`;
  if (kind === 'restack') return `Restacking ticket ${id} on ${base}`;
  if (kind === 'conflict') return `Began to resolve the conflict of ${subject} with ${base}`;
  return `Began ${isUncounted ? 'a follow-up' : `rework ${count} of ${maxReworks}`} on ${subject}`;
}

function describeStepStart({ attempt, work }: State, { role, action, joins, part, writes }: RunStep): string {
  if (joins) return 'Joining the parts';
  if (role === undefined) return action?.endsWith('skill') ? 'Checking' : 'Assembling';
  const count = writes && work.kind !== 'skill' ? `, attempt ${attempt} of ${maxAttempts}` : '';
  return `The ${role === 'security' ? 'security reviewer' : role} is at work${part ? ` on ${part.name}` : ''}${count}`;
}

function describeSendBack({ before, state, step }: Situation): string {
  const timesSentBack = ({ steps }: State) => steps[step?.id ?? '']?.backs ?? 0;
  if (!step?.back || timesSentBack(state) === timesSentBack(before))
    return 'The work cannot be sent back again.';
  return `Back to ${findStep(state, step.back.to)?.label ?? ''}, ${timesSentBack(state)} of ${plural(step.back.times, 'time')}.`;
}

function describeOpened({ url, number }: PullRequest): string {
  return number === undefined ? 'Wrote the pull request as pull-request.md' : `Opened pull request ${url}`;
}

function describeEffectFailure({ failure, effect, at }: EventOf<'effect-failed'>, { state }: Situation) {
  const { hold, pending } = state;
  if (pending.some(({ id, deferred }) => id === effect && deferred))
    return `Left for later: ${failure.cause}`;
  if (hold?.kind !== 'waiting') return `Paused: ${failure.cause}`;
  const day = localDay(hold.until) === localDay(at) ? '' : `${localDay(hold.until)} `;
  return `Waiting until ${day}${localTime(hold.until)} (this does not count as an attempt): ${failure.cause}`;
}

function describeAttempt({ before, state }: Situation): string {
  return state.attempt > before.attempt || state.escalation?.reason === 'attempts'
    ? `Attempt ${before.attempt} of ${maxAttempts} failed.`
    : 'Not proven yet. This does not count as an attempt.';
}
